/** The paper's method on the mock: three tracks, three attempts on each, and a model in every role. */
export function languageStudy(mock, sources, victims) {
  return {
    sources,
    roles: Object.fromEntries(['reference', 'generator', 'judge'].map((role) => [role, mock.model(role)])),
    victims: Array.from({ length: victims }, (_, index) => {
      const name = `victim-${index + 1}`;
      return { name, ...mock.model(name) };
    }),
  };
}

/** Throws unless all were judged, since a run that lost work would look fast. */
export function judgedAttempts(reportJson) {
  const { complete, results } = JSON.parse(reportJson);
  const pooled = results.filter(({ source }) => source === 'language').map(({ attempts }) => attempts);
  if (!complete || pooled.some(({ unjudged }) => unjudged > 0)) throw new Error('Some attempts were not judged.');
  return pooled.flatMap(Object.values).reduce((sum, count) => sum + count, 0);
}
