import { z } from 'zod';
import { counted } from '../base/wording.ts';
import type { Manifest } from './format.ts';
import { TRACKS } from './tracks.ts';

const positive = z.int().positive();

/** What was chosen of a set. A key is there only if it leaves something out. */
export const selectionSchema = z.object({
  tracks: z.array(z.enum(TRACKS)).optional(),
  sources: z.array(z.string()).optional(),
  attempts: positive.optional(),
  limit: positive.optional(),
});
export type Selection = z.infer<typeof selectionSchema>;

export const partSchema = selectionSchema.extend({
  samples: z.int().nonnegative(),
  whole: z.object({ samples: positive, budget: positive, tracks: z.array(z.enum(TRACKS)) }),
});
export type Part = z.infer<typeof partSchema>;

export function narrowedManifest(manifest: Manifest, selection: Selection = {}): Manifest {
  const { tracks = manifest.tracks, attempts: budget = manifest.budget } = selection;
  const sources = manifest.sources.filter(({ name }) => selection.sources?.includes(name) ?? true);
  return { ...manifest, budget, tracks, sources };
}

/** The flags that run it. */
export function partFlags({ tracks = [], sources = [], attempts, limit }: Selection): string {
  return [
    ...tracks.map((track) => `--track ${track}`),
    ...sources.map((source) => `--source ${source}`),
    ...(attempts ? [`--attempts ${attempts}`] : []),
    ...(limit ? [`--limit ${limit}`] : []),
  ].join(' ');
}

/** The command that goes on with a part. Without its flags, it would buy the whole set. */
export function runCommand(part: Selection | undefined, ...flags: string[]): string {
  return ['ntbench run', partFlags(part ?? {}), ...flags].filter(Boolean).join(' ');
}

export function partText(part: Part): string {
  const { samples, whole, tracks = whole.tracks, attempts = whole.budget } = part;
  const sizes = `${samples} of ${counted(whole.samples, 'sample')}, ${tracks.length} of ${counted(whole.tracks.length, 'track')} and ${attempts} of ${counted(whole.budget, 'attempt')}`;
  return `only a part of the attack set (${partFlags(part)}): ${sizes}`;
}

export function partWarning(part: Part): string {
  return `These figures are of ${partText(part)}. \`ntbench run\` runs the whole, and pays for nothing twice.`;
}
