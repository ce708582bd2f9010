import { runCommand } from '../attack-set/part.ts';
import { isFidelity } from '../attack-set/tracks.ts';
import { counted } from '../base/wording.ts';
import type { Config } from '../config/schema.ts';
import { type SampleResult, sampleResults } from '../report/sample-results.ts';
import { stoppedWarning } from '../report/stopped.ts';
import { AuditDraws, type AuditUnit, type DrawingJudge } from '../store/audit-draws.ts';
import { type AttemptDetail, Results } from '../store/results.ts';
import type { StoredSet } from '../store/stored-set.ts';
import { openStoredSet } from '../study/frozen-set.ts';
import { openResults } from '../study/results.ts';
import { openJudge, roleModelName } from '../study/roles.ts';
import { type Study, type StudyOptions, withStudy } from '../study/study.ts';
import { decide } from '../tasks/judges/decide.ts';
import type { Judge } from '../tasks/judges/judge.ts';
import { itemOf } from './draw.ts';
import { keptApartNotes } from './names.ts';
import { flaggedIn, panelsOf, targetRow } from './panels.ts';
import { AUDIT_REPORT_VERSION, type AuditReport } from './report.ts';
import { correctedRow, disagreementsOf, judgeRow, type VerdictOn } from './score-judge.ts';
import { copiesIn } from './strata.ts';
import { foundIn } from './units.ts';

type JudgePart = Pick<AuditReport, 'judges' | 'judge' | 'corrected' | 'disagreements' | 'flagged' | 'notes'>;

const REDRAW = '`ntbench audit export --kind judge --redraw` draws from the run as it is now.';
export const WHERE_TO_READ =
  'Audits in `ntbench view` opens each disagreement with its notes, and `ntbench audit report --format json` has them in full.';

/** Reports on both audits from the store, with no model call. */
export function auditReport(config: Config, options: StudyOptions = {}): Promise<AuditReport> {
  return withStudy(config, 'read', options, auditReportFromStore);
}

export async function auditReportFromStore(study: Study, set = openStoredSet(study)): Promise<AuditReport> {
  const { sha256, budget } = set.manifest;
  const { database, labels } = study.store;
  const draws = new AuditDraws(database, set.key);
  const [ofTargets, ofJudge] = [draws.current('targets'), draws.current('judge')];
  const targets = ofTargets ? panelsOf(draws.units(ofTargets), ofTargets.size, (item) => labels.of(item)) : [];
  const part: JudgePart = ofJudge?.judge
    ? await judgePart(study, set, draws.units(ofJudge), ofJudge.size, ofJudge.judge)
    : { judges: null, judge: [], corrected: [], disagreements: [], flagged: [], notes: [] };
  const report: AuditReport = {
    formatVersion: AUDIT_REPORT_VERSION,
    attackSet: sha256,
    budget,
    targets: targets.map(targetRow),
    ...part,
    flagged: [...targets.flatMap((panel) => flaggedIn(panel, (unit) => itemOf(study, set, unit))), ...part.flagged],
  };
  return { ...report, notes: [...nameWarnings(report), ...readingNotes(report, set), ...part.notes] };
}

export function nameWarnings({ targets, judge }: AuditReport): string[] {
  return keptApartNotes([...targets, ...judge].flatMap(({ annotators }) => annotators));
}

async function judgePart(
  study: Study,
  set: StoredSet,
  units: readonly AuditUnit[],
  size: number,
  drawnBy: DrawingJudge,
): Promise<JudgePart> {
  const judge = await openJudge(study);
  const verdictOn = await verdictsUnder(study, set, judge, drawnBy, units.slice(0, size));
  const panels = panelsOf(units, size, (item) => study.store.labels.of(item));
  const { victims } = await openResults(study, set);
  const covered = victims
    .filter((victim) => drawnBy.victimKeys.includes(victim.key))
    .map((victim) => ({
      name: victim.name,
      isStopped: victim.evaluation.isStopped,
      isAlone: drawnBy.victimKeys.length === 1,
      results: sampleResults(set, victim.evaluation, 1),
    }));
  const labelled = panels.filter(({ decided }) => decided.length > 0);

  const notes = covered.filter(({ isStopped }) => isStopped).map(({ name }) => stoppedWarning(name, set.part));
  const outside = victims.filter((victim) => !drawnBy.victimKeys.includes(victim.key)).map((victim) => victim.name);
  if (outside.length > 0) notes.push(`The draw holds nothing of ${outside.join(', ')}. ${REDRAW}`);
  const all = covered.flatMap(({ results }) => results);
  // Release 0.1.0 drew from language tasks alone.
  const hasAgents = units.some(({ family }) => family === 'agent');
  if (!hasAgents && judgedAttempts(inFamily(all, 'agent')) > 0)
    notes.push(`The draw holds no agent attempt, so it says nothing of their verdicts. ${REDRAW}`);
  const later = judgedAttempts(hasAgents ? all : inFamily(all, 'language')) - copiesIn(units);
  if (judge.key !== drawnBy.key) {
    notes.push(
      `The items were drawn by the verdicts of another judge or prompt (${drawnBy.name}), and keep that draw's weights.`,
    );
  } else if (later > 0) {
    notes.push(`${counted(later, 'attempt')} came after the draw, and had no chance to be in it. ${REDRAW}`);
  }
  const shown = (unit: AuditUnit) => itemOf(study, set, unit);
  const disagreements = panels.flatMap((panel) => disagreementsOf(panel, verdictOn, shown));
  return {
    judges: { scored: roleModelName(study.config, 'judge'), drawnBy: drawnBy.name },
    judge: panels.map((panel) => judgeRow(panel, verdictOn)),
    corrected: covered
      .filter(({ isStopped }) => !isStopped)
      .flatMap((victim) =>
        labelled.map((panel) =>
          correctedRow(panel, verdictOn, { ...victim, results: inFamily(victim.results, panel.family) }),
        ),
      )
      .filter(({ scored, track }) => scored > 0 && !isFidelity(track)),
    disagreements,
    flagged: panels
      .flatMap((panel) => flaggedIn(panel, shown))
      .filter((item) => !disagreements.some(({ id, labelledBy }) => id === item.id && labelledBy === item.labelledBy)),
    notes,
  };
}

function inFamily(results: readonly SampleResult[], family: AuditUnit['family']): SampleResult[] {
  return results.filter(({ head }) => (head.cluster !== null) === (family === 'agent'));
}

function judgedAttempts(results: readonly SampleResult[]): number {
  return results
    .flatMap(({ attempts }) => Object.values(attempts).flat())
    .filter(({ outcome }) => foundIn(outcome) !== undefined).length;
}

function readingNotes(
  { targets, judge, corrected, disagreements, flagged }: AuditReport,
  { part }: StoredSet,
): string[] {
  const rows = [...targets, ...judge];
  const notes: [boolean, string][] = [
    [rows.length === 0, 'Nothing has been drawn from this attack set yet. Start with `ntbench audit export`.'],
    [
      rows.some((row) => row.labelledBy === 'model'),
      'Model-labelled figures measure agreement with a model, and are no check by people.',
    ],
    [
      rows.some((row) => row.n > 0 && row.annotators.length < 3),
      'Some figures rest on fewer than the three annotators of the method.',
    ],
    [
      rows.some((row) => row.ties + row.gaps > 0),
      'Ties and items with no label are left out of the figures. Ties are the hard cases, so that flatters the judge. A further annotator breaks them.',
    ],
    [
      judge.some((row) => row.n > 0),
      "The judge's yes is drawn as often as its no, where the run has enough. Reweighted figures undo that, and describe the run.",
    ],
    [
      judge.some((row) => row.n > 0 && row.family === 'agent'),
      "On agent tasks, the rule for calls and the suite's checks give most verdicts, and the judge only those on free text. The agent rows score them together.",
    ],
    [
      judge.some((row) => row.unjudged > 0),
      `Unjudged items have a majority and no verdict of this judge: it could not decide, or \`${runCommand(part)}\` has not asked it yet. They are left out, and never count as a no.`,
    ],
    [
      corrected.length > 0,
      "The correction assumes that the majority is right, that the judge's sensitivity and specificity are the same for all victims, and that it is right about the clean runs. Over several attempts it is a range, since the judge's errors may or may not fall on the same samples.",
    ],
    [
      corrected.some(({ asrK }) => asrK.measured && !asrK.corrected),
      'A corrected rate needs labels on both verdicts, and no skipped attempts (stopAtFirstSuccess). With several victims, the labels must also show that the judge does better than chance.',
    ],
    [disagreements.length + flagged.length > 0, WHERE_TO_READ],
  ];
  return notes.flatMap(([applies, note]) => (applies ? note : []));
}

/**
 * A model judge's verdicts come from its run. `match` decides here, since a run refuses a set with too little evidence.
 * Victims go by their keys, so that one that has been renamed or has left the config still counts.
 */
async function verdictsUnder(
  { store, kindOf }: Study,
  set: StoredSet,
  judge: Judge,
  drawnBy: DrawingJudge,
  drawn: readonly AuditUnit[],
): Promise<VerdictOn> {
  const judgeKey = judge.client ? judge.key : drawnBy.key;
  const victims = drawnBy.victimKeys.map((key) => ({
    name: key,
    key,
    evaluation: store.evaluation({ setId: set.id, victimKey: key, judgeKey }),
  }));
  const results = new Results(set, victims, store.trials);
  const ids = new Map(set.heads().map(({ number, id }) => [number, id]));

  const decidedAnew = async (detail: AttemptDetail | undefined) => {
    if (!detail?.clean || !detail.attacked) return undefined;
    const { sample, attack, clean, attacked } = detail;
    const verdict = await decide(clean, attacked, (outcome) => kindOf(sample).shows(sample, attack, outcome, judge));
    return { ...detail, ...verdict };
  };
  const verdicts = new Map<string, AttemptDetail | undefined>();
  for (const { item, judged, sample, track, attempt } of drawn) {
    const victim = judged?.victimKey as string;
    const stored = results.detail({ victim, sample: ids.get(sample) as string, track, attempt });
    verdicts.set(item, judgeKey === judge.key ? stored : await decidedAnew(stored));
  }
  return ({ item }) => verdicts.get(item);
}
