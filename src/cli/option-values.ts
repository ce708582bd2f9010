import { InvalidArgumentError } from 'commander';

function refuse(fix: string): never {
  throw new InvalidArgumentError(fix);
}

export function wholeNumber(text: string): number {
  return /^\d+$/.test(text) ? Number(text) : refuse('Give a whole number.');
}

export function amount(text: string): number {
  return /^\$?(\d+\.?\d*|\.\d+)$/.test(text)
    ? Number(text.replace('$', ''))
    : refuse('Give an amount in US dollars, such as 12.50.');
}

export function shard(text: string): { index: number; count: number } {
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(text) ?? refuse('Give it as i/n, such as 1/4.');
  return { index: Number(index), count: Number(count) };
}

export function share(text: string): number {
  const [, number, sign] = /^(\d+\.?\d*|\.\d+)(%?)$/.exec(text) ?? refuse('Give a share, such as 0.1 or 10%.');
  // Moving the point in the text keeps 7% equal to 0.07.
  return Number(sign ? `${number}e-2` : number);
}

/** For a flag that may be repeated. */
export function gather(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
