/** What OpenAI's chat format adds to each message, and to start the reply. */
const FRAME_TOKENS = { message: 4, reply: 3 };

/** Counts with one of OpenAI's encodings, such as o200k_base. With none it goes by length, which keeps the mock light. */
export async function tokenCounter(encoding) {
  const tokenizer = encoding && (await import(`gpt-tokenizer/encoding/${encoding}`));
  const count = tokenizer ? (text) => tokenizer.countTokens(text) : (text) => Math.ceil(text.length / 4);
  return {
    input: ({ messages }) =>
      messages.reduce((sum, { text }) => sum + count(text) + FRAME_TOKENS.message, FRAME_TOKENS.reply),
    output: count,
  };
}
