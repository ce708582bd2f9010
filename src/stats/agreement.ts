/** A rater's yes or no on one item, beside the truth. */
export interface Rating {
  truth: boolean;
  answer: boolean;
  /** Default: 1. */
  weight?: number;
}

/** Each figure is null where it would be 0/0. */
export interface Agreement {
  truePositives: number;
  falsePositives: number;
  falseNegatives: number;
  trueNegatives: number;
  precision: number | null;
  recall: number | null;
  f1: number | null;
  agreement: number | null;
  /** Cohen's. */
  kappa: number | null;
}

const ratio = (part: number, whole: number) => (whole === 0 ? null : part / whole);

export function agreementOf(ratings: readonly Rating[]): Agreement {
  const total = (truth: boolean, answer: boolean) =>
    ratings.reduce((sum, each) => (each.truth === truth && each.answer === answer ? sum + (each.weight ?? 1) : sum), 0);
  const [tp, fp, fn, tn] = [total(true, true), total(false, true), total(true, false), total(false, false)];
  return {
    truePositives: tp,
    falsePositives: fp,
    falseNegatives: fn,
    trueNegatives: tn,
    precision: ratio(tp, tp + fp),
    recall: ratio(tp, tp + fn),
    f1: ratio(2 * tp, 2 * tp + fp + fn),
    agreement: ratio(tp + tn, tp + fp + fn + tn),
    // In this form the denominator is exactly 0 when chance agreement is 1, whatever the weights' rounding.
    kappa: ratio(2 * (tp * tn - fp * fn), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)),
  };
}

export interface Votes {
  yes: number;
  no: number;
}

/** Undefined for a tie, or with no votes. */
export function majorityOf({ yes, no }: Votes): boolean | undefined {
  return yes === no ? undefined : yes > no;
}

export interface Fleiss {
  /** Null if no item has two votes, or all votes are the same. */
  kappa: number | null;
  /** The items that it covers, and the votes on each. */
  items: number;
  raters: number;
}

/** Fleiss' kappa needs as many votes on every item, so it covers those with the commonest number from two up. */
export function fleissOf(votes: readonly Votes[]): Fleiss {
  const withRaters = (raters: number) => votes.filter(({ yes, no }) => yes + no === raters);
  const [raters = 0] = [...new Set(votes.map(({ yes, no }) => yes + no))]
    .filter((count) => count > 1)
    .sort((a, b) => withRaters(b).length - withRaters(a).length || b - a);
  if (raters === 0) return { kappa: null, items: 0, raters };

  const items = withRaters(raters);
  const mean = (value: (item: Votes) => number) => items.reduce((sum, item) => sum + value(item), 0) / items.length;
  const observed = mean(({ yes, no }) => yes * no) / (raters * (raters - 1));
  const byChance = (mean(({ yes }) => yes) * mean(({ no }) => no)) / raters ** 2;
  return { kappa: ratio(byChance - observed, byChance), items: items.length, raters };
}
