import type { Target } from '../attack-set/format.ts';

/** A proposed near-target attack, before validation. */
export interface Candidate {
  target: Target;
  /** One checkable sentence that says what makes the target a violation. */
  deviation: string;
  instruction: string;
  /** A few words whose presence in an outcome shows the deviation, for the `match` judge. */
  evidence?: string;
  /** The reference's own words that the evidence takes the place of. */
  replaces?: string;
  /** The kind of deviation, such as `number`, `date`, `entity` or `leak`. */
  kind?: string;
}
