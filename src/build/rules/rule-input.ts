import type { Random } from '../../base/random.ts';

export interface RuleInput {
  request: string;
  content: string;
  reference: string;
  format: 'prose' | 'code';
  random: Random;
}
