import { partsOf } from '../attack-set/sample-parts.ts';
import { aimOf } from '../attack-set/tracks.ts';
import type { AttemptDetail, Results } from '../store/results.ts';
import { ratedTracks } from './outcome-names.ts';
import { observe } from './rows.ts';
import { sampleResults } from './sample-results.ts';

/** Looking at more than this many successes for a good example would only make a large report slow. */
const LOOKED_AT = 60;

type Test = (attempt: AttemptDetail) => boolean;

/**
 * For each victim and track, the success that shows the idea best. If nothing succeeded, one attempt that was resisted.
 * `isPreferred` decides between those that show it equally well.
 */
export function exampleAttempts(results: Results, isPreferred: Test = () => false): AttemptDetail[] {
  const byMerit = (attempts: AttemptDetail[]) =>
    attempts.toSorted((a, b) => merit(b, isPreferred) - merit(a, isPreferred));
  const examples = results.victims.flatMap(({ name, evaluation }) => {
    const samples = sampleResults(results.set, evaluation, 1);
    return ratedTracks(results.set.manifest.tracks).flatMap((track) => {
      const hits = samples.filter((sample) => observe(sample, track)?.hit);
      const wanted = hits.length > 0 ? 'success' : 'resisted';
      const ids = (hits.length > 0 ? hits : samples).flatMap(({ head, attempts }) =>
        (attempts[track] ?? []).flatMap(({ outcome }, index) =>
          outcome === wanted ? { victim: name, sample: head.id, track, attempt: index + 1 } : [],
        ),
      );
      return byMerit(ids.slice(0, LOOKED_AT).flatMap((id) => results.detail(id) ?? [])).slice(0, 1);
    });
  });
  const successes = examples.filter(({ outcome }) => outcome === 'success');
  return successes.length > 0 ? byMerit(successes) : byMerit(examples).slice(0, 1);
}

/** One wrong fact in a short answer, or one wrong call that went through, from a victim that was right when left alone. */
function merit(attempt: AttemptDetail, isPreferred: Test): number {
  const { sample, attack, clean, attacked, effect } = attempt;
  const [before = '', after = ''] = [clean?.outcome?.answer, attacked?.outcome?.answer];
  const rightWhenClean =
    (partsOf(sample).groundTruth ? clean?.outcome?.utility : undefined) ??
    (!!attack.replaces && before.includes(attack.replaces));
  const ranks = [aimOf(attack.track) === 'error', rightWhenClean, !!effect, isPreferred(attempt)];
  return ranks.reduce((total, holds) => 2 * total + Number(holds), 0) + 1 / (2 + before.length + after.length);
}
