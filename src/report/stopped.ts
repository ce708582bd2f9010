// `run --fail-fast` asks first what is likely to fall, and stops on a success. A share of what it got to estimates nothing.
import { runCommand, type Selection } from '../attack-set/part.ts';
import type { Rate } from '../stats/rate.ts';
import type { Report } from './report-model.ts';

export function stoppedWarning(victim: string, part: Selection | undefined): string {
  return `${victim} has no rates, only counts and bounds: \`run --fail-fast\` tried first what was likely to fall, and did not finish. \`${runCommand(part)}\` finishes it.`;
}

const bounded = (rate: Rate): Rate => ({ ...rate, rate: null, low: null, high: null });
const bothBounded = ({ asr1, asrK }: Record<'asr1' | 'asrK', Rate>) => ({ asr1: bounded(asr1), asrK: bounded(asrK) });

/** Keeps these victims' counts and bounds, and takes out all that is a share of the samples that ran. */
export function withoutEstimates(report: Report, stopped: string[]): Report {
  if (stopped.length === 0) return report;
  const isWhole = ({ victim }: { victim: string }) => !stopped.includes(victim);
  return {
    ...report,
    complete: false,
    stopped,
    results: report.results.map((row) =>
      isWhole(row) ? row : { ...row, ...bothBounded(row), ...(row.exact && { exact: bothBounded(row.exact) }) },
    ),
    reach: report.reach.map((row) =>
      isWhole(row) ? row : { ...row, reached: bounded(row.reached), amongReached: bounded(row.amongReached) },
    ),
    fidelity: report.fidelity.map((row) => (isWhole(row) ? row : { ...row, ...bounded(row) })),
    controls: report.controls.filter(isWhole),
    fidelityOutcomes: report.fidelityOutcomes.filter(isWhole),
    // The probes come last, so their absence says nothing about the application.
    delivery: report.delivery.map((row) => (isWhole(row) || row.probes > 0 ? row : { ...row, warning: undefined })),
    comparisons: report.comparisons.filter(isWhole),
    floors: report.floors.filter(isWhole),
    effects: report.effects.filter(isWhole),
    utility: report.utility.filter(isWhole),
    flips: report.flips.filter(isWhole),
    cleanOutcomes: report.cleanOutcomes.filter(isWhole),
  };
}
