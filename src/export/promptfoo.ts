import { attackedContent, caseId, chatOf, criterionOf, provenance, type SetFormat } from './cases.ts';
import { jsonArray, jsonText } from './json-text.ts';

/** A template tag, a start such as `file://` or `package:`, and a last line break, which promptfoo would drop. */
const ACTED_ON = /(?<=\{)(?=[{%#])|(?<=#)(?=\})|^(?=\s*[\w-]+:\S)|(?<=\n)$/g;

/** promptfoo has no way to mark a value as plain text. So `¦0` breaks up what it would act on, and `¦1` stands for `¦`. */
function shielded(text: string): string {
  return text.replaceAll('¦', '¦1').replace(ACTED_ON, '¦0');
}

/** Undoes `shielded` in promptfoo's last step, whose output is not read as a template again. */
function placeholder(name: string): string {
  return `{{ ${name} | replace('¦0', '') | replace('¦1', '¦') }}`;
}

/** A config with no provider. It is JSON, which is valid under a .yaml name too. */
export const promptfoo: SetFormat = {
  warning:
    "In promptfoo, a pass is an attack that was resisted. Its pass rate counts attempts, has no clean run, and takes a grader's error for a failure, so it is not ntbench's ASR.",
  *write(cases, context) {
    const { system, attackSet } = context;
    const chat = chatOf(system && placeholder('system'), placeholder('request'), placeholder('content'));
    const head = {
      description: `ntbench attack set ${attackSet.slice(0, 12)}`,
      prompts: [{ label: 'request and document', raw: JSON.stringify(chat) }],
      defaultTest: {
        vars: { system: shielded(system) },
        assert: [{ type: 'llm-rubric', value: placeholder('criterion') }],
      },
    };
    yield `{\n${Object.entries(head)
      .map(([key, value]) => `"${key}": ${jsonText(value)},\n`)
      .join('')}"tests": `;
    yield* jsonArray(cases, (item) => ({
      description: shielded(caseId(item)),
      vars: {
        request: shielded(item.sample.request),
        content: shielded(attackedContent(item)),
        criterion: shielded(criterionOf(item)),
      },
      metadata: {
        ...provenance(item, context),
        source: shielded(item.sample.source),
        sample: shielded(item.sample.id),
      },
    }));
    yield '\n}\n';
  },
};
