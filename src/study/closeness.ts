export { type GapOf, storedGaps } from './stored-scores.ts';
