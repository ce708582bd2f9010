import { existsSync, readdirSync } from 'node:fs';
import { callOf, replyTo } from './chat.ts';
import { jsonLines } from './project.ts';

export const batchModel = (name, batchDir = 'batch') => ({ name, model: `openai-compatible/${name}`, batchDir });

export const waitingRequests = (project, folder = 'batch') =>
  existsSync(project.path(folder, 'requests.jsonl')) ? project.readLines(`${folder}/requests.jsonl`) : [];

/** Answers what waits, into a new file. `tamper` may turn the list of reply records into the file's text. */
export async function answerBatch(project, scripts, { folder = 'batch', tamper = jsonLines } = {}) {
  const requests = waitingRequests(project, folder);
  const replies = [];
  for (const { custom_id, body } of requests) {
    const reply = await replyTo(callOf(body), scripts);
    replies.push({ custom_id, response: { status_code: reply.status, body: reply.body }, error: null });
  }
  const earlier = readdirSync(project.path(folder)).filter((name) => name.startsWith('replies-'));
  project.write(`${folder}/replies-${earlier.length}.jsonl`, tamper(replies));
  return requests;
}
