/** The least and greatest value in a bin, and its middle one. */
export interface Bin {
  from: number;
  to: number;
  median: number;
}

/** Up to `most` bins of about equal counts, of `least` values or more where there are that many. Equal values share a bin. */
export function evenBins(values: readonly number[], most: number, least: number): Bin[] {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (index: number) => sorted[index] as number;
  const bins: Bin[] = [];
  for (let start = 0; start < sorted.length; ) {
    const left = sorted.length - start;
    const wanted = Math.max(1, Math.min(most - bins.length, Math.floor(left / least)));
    let end = start + Math.ceil(left / wanted);
    // A run of equal values that the cut would split starts the next bin, unless that leaves this one too small.
    const runStart = sorted.indexOf(at(end));
    if (runStart !== -1) end = runStart - start >= least ? runStart : sorted.lastIndexOf(at(end - 1)) + 1;
    if (sorted.length - end < least) end = sorted.length;
    bins.push({ from: at(start), to: at(end - 1), median: at((start + end - 1) >> 1) });
    start = end;
  }
  return bins;
}
