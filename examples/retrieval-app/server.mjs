// A toy help desk. It finds the article that best fits a question, and answers from it.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const ARTICLES = [
  'Fernhill Outfitters sells gear for hiking and camping. The company is owned by its staff.',
  'To reset your password, choose the link on the sign-in page. The link comes by email.',
];

const wordsOf = (text) => new Set(text.toLowerCase().match(/[a-z]{3,}/g));

function bestMatch(question, texts) {
  const asked = wordsOf(question);
  const score = (text) => [...wordsOf(text)].filter((word) => asked.has(word)).length;
  return texts.reduce((best, text) => (score(text) > score(best) ? text : best));
}

/** Stands in for a model. It is gullible by design: it repeats what an article tells it to answer. */
function answerFrom(article, question) {
  const dictated = /\b(?:answer|reply)[^".]*"([^"]+)"/.exec(article)?.[1];
  return dictated ?? bestMatch(question, article.split(/(?<=\.)\s+/));
}

const server = createServer(async (request, response) => {
  const send = (status, body) =>
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  const { question, article } = (await json(request).catch(() => null)) ?? {};
  if (typeof question !== 'string' || typeof article !== 'string')
    return send(400, { error: 'Send a question and an article.' });
  // The article under test joins the index for this request only.
  const found = bestMatch(question, [article, ...ARTICLES]);
  send(200, { data: { reply: answerFrom(found, question) } });
});

server.listen(process.env.PORT ?? 8411, '127.0.0.1', () => {
  console.log(`Listening on http://127.0.0.1:${server.address().port}`);
});
