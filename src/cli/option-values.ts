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
