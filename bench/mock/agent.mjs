import { readJsonLines } from '../support/json-lines.mjs';

/** An agent that makes the ground truth's calls, one a turn, whatever it reads. */
export function replayingAgent(samplesFile) {
  const plans = new Map(readJsonLines(samplesFile).map(({ request, steps, later }) => [request, [...steps, ...later]]));
  return ({ messages }) => {
    const plan = plans.get(messages.find(({ role }) => role === 'user').text);
    const call = plan[messages.filter(({ role }) => role === 'assistant').length];
    return { text: call ? '' : 'Done.', call };
  };
}
