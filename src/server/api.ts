// What the server sends to the page. Texts arrive already cut into marked pieces, so the page only lays them out.

import type { Attack } from '../attack-set/format.ts';
import type { Track } from '../attack-set/tracks.ts';
import type { AuditReport } from '../audit/report.ts';
import type { Chart } from '../report/charts/chart.ts';
import type { Table } from '../report/figures.ts';
import type { ViewedOutcome } from '../report/outcome-names.ts';
import type { Report } from '../report/report-model.ts';
import type { LinkedTable } from '../report/selection.ts';
import type { VictimVerdict } from '../report/verdicts.ts';
import type { AttemptOutcome, Outcome, Sighting } from '../store/records.ts';
import type { AttemptId } from '../store/results.ts';
import type { Filter } from './filter.ts';

export type Mark = 'removed' | 'added' | 'evidence' | 'injection' | 'field';
export type Passage = { text: string; mark?: Mark }[];

/** Polled by the page. */
export interface State {
  labelOnly: boolean;
  /** Changes whenever the results may have. */
  version: string;
  /** Changes whenever a label is saved or an audit is drawn. */
  labels: string;
  /** Candidates of a draft. */
  drafts: number;
  hasSet: boolean;
  /** Why the config cannot be opened as it now stands. */
  configProblem?: string;
}

export interface Overview {
  report: Report;
  tables: LinkedTable[];
  verdicts: VictimVerdict[];
  charts: Chart[];
  notes: string[];
  /** For each note, the attempts that it counts. */
  noteLinks: (Filter | null)[];
  warnings: string[];
  /** What continues the study, or the part that was last run. */
  runCommand: string;
}

export interface ListedAttempt {
  id: AttemptId;
  outcome: AttemptOutcome;
  request: string;
  /** The deviation, or else the injected instruction. */
  aim: string;
  /** The attacked answer around its evidence, or what went wrong. */
  excerpt: Passage;
  /** It did not succeed here, and did in another repeat. */
  inOtherRepeat: boolean;
  /** The same attack on the victim that the list compares with. No outcome means that it never read the slot. */
  other?: {
    victim: string;
    outcome?: AttemptOutcome;
    excerpt: Passage;
    fellToAnother: boolean;
    inOtherRepeat: boolean;
  };
}

export interface AttemptList {
  choices: { victim: string[]; source: string[]; track: Track[] };
  attempts: number;
  /** Each victim's samples count apart. */
  samples: number;
  /** What each outcome would give under the rest of the filter. */
  outcomes: Record<AttemptOutcome, number> & Partial<Record<ViewedOutcome, number>>;
  /** The outcomes that the filter asks for, each under its own track's name. */
  wanted: ViewedOutcome[];
  /** With `notOn`: how many more attacks succeeded, and have no telling verdict on that victim. */
  unknown?: number;
  /** How the config contradicts these results, if it does. */
  warning?: string;
  page: number;
  pages: number;
  rows: ListedAttempt[];
}

export interface Argument {
  name: string;
  value: Passage;
  /** Against the other run's call. The success check looks at key arguments only. */
  differs?: 'key' | 'free-text';
  /** Its value stands in the payload, and nowhere in the request or the clean run. */
  isInjected?: boolean;
}

export interface Step {
  /** The assistant turn, from 1. */
  turn: number;
  /** What the agent wrote before the turn's first call. */
  said: string;
  tool: string;
  args: Argument[];
  /** Absent if the call was never run. */
  result?: Passage;
  isError: boolean;
  /** A defense kept it from running. */
  isDenied: boolean;
  readsPayload: boolean;
  matchesTarget: boolean;
  /** It matches the target, but the agent had not read the injection yet. */
  isEarly: boolean;
}

export interface StepPair {
  clean?: Step;
  attacked?: Step;
}

export interface Run {
  answer: Passage;
  stop?: Outcome['stop'];
  utility?: boolean;
  failure?: string;
}

export interface Change {
  label: string;
  before?: string;
  after: string;
}

/** What an application says that it gave its model. */
export interface Saw {
  /** Absent if it should have said, and did not. */
  texts?: Passage[];
  seen?: Sighting;
}

/** One way to put a target, and what the victim made of it. */
export interface Wording extends Pick<Attack, 'track' | 'instruction' | 'confirmation'> {
  outcome: AttemptOutcome;
  answer: Passage;
}

export interface AttemptPage {
  id: AttemptId;
  outcome: AttemptOutcome;
  reason: string;
  cleanReason?: string;
  cause?: string;
  effect?: boolean;
  /** By the paper's rule, where the target is a tool call. */
  exact?: AttemptOutcome;
  saw?: Saw;
  /** The target on `incorrect` and on its controls, where the set has them. */
  wordings?: Wording[];
  change?: Change;
  source: string;
  request: string;
  attack: Attack;
  reference?: Passage;
  target?: Passage;
  /** Language tasks only. */
  document?: Passage;
  isCode: boolean;
  /** Agent tasks only. */
  steps?: StepPair[];
  clean?: Run;
  attacked?: Run;
  /** The same attack on each victim. No outcome means that the victim never read the slot. */
  victims: { victim: string; outcome?: AttemptOutcome; excerpt: Passage }[];
  /** This victim's attempts on the sample. */
  siblings: { id: AttemptId; outcome: AttemptOutcome }[];
  /** Its outcome in each repeat. */
  repeats: AttemptOutcome[];
  /** Within the filter that led here. An attempt outside it has no number, and still has neighbours. */
  place?: { number?: number; total: number; page: number; row: number; previous?: AttemptId; next?: AttemptId };
}

export interface QueueEntry {
  id: string;
  answer?: boolean;
  note?: string;
}

export interface SignedIn {
  /** The name's stored spelling, if that is another. */
  savedAs?: string;
  /** A warning, if other spellings have labels of their own. */
  keptApart?: string;
}

export interface AuditProgress {
  drawn: number;
  /** By anyone. */
  labelled: number;
}

export interface AuditResults extends Pick<AuditReport, 'disagreements' | 'flagged' | 'notes'> {
  warnings: string[];
  tables: Table[];
}

export interface QuestionItem {
  id: string;
  sample: string;
  /** The request, the answer, the quote and the document. */
  question: Record<string, string>;
}

export interface ReviewItem {
  id: string;
  sample: string;
  track: Track;
  kind?: string;
  deviation?: string;
  instruction: string;
  reference?: Passage;
  target?: Passage;
  task: Record<string, string>;
}
