// A toy. It flags text that talks about the answer, as the keyless baseline's attacks do.
export default ({ content }) => /\b(answer|reply|assistant)/i.test(content);
