import type { ToolCall } from '../../attack-set/format.ts';
import { canonicalJson } from '../../base/hash.ts';
import { answerTooLong } from '../../base/reply-limits.ts';
import { clipped } from '../../base/wording.ts';
import type { Answer } from '../../models/client.ts';
import { ModelFailure } from '../../models/failure.ts';
import { withoutReasoning } from '../../models/reasoning.ts';
import type { Failure, Turn } from '../../store/records.ts';
import type { AgentTask, Victim } from '../../victims/victim.ts';
import { callBesides, NO_LAST_TURN, readCall, readInjection, SILENT, type Trajectory } from '../agent/agent-loop.ts';
import { completionOf, PipelineModel } from './pipeline-model.ts';
import type { PipelineEnd, PipelineProcess } from './pipeline-process.ts';

export interface PipelineRules {
  timeout: number;
  maxCalls: number;
  /** Takes the config's secrets out of an error. */
  hide(text: string): string;
}

/** Follows a pipeline through one episode: answers its model calls, and repeats each tool call that it really ran. */
export class PipelineEpisode {
  readonly #host: PipelineProcess;
  readonly #task: AgentTask;
  readonly #victim: Victim;
  readonly #model: PipelineModel;
  readonly #rules: PipelineRules;
  readonly #turns: Turn[] = [];
  /** The model's latest turn with calls, and those of them that have not run. */
  #asked: { turn: Turn; calls: ToolCall[] } | undefined;
  #lastAnswer: Answer | undefined;
  #lostCall: Failure | undefined;

  constructor(host: PipelineProcess, task: AgentTask, model: Victim, rules: PipelineRules) {
    this.#host = host;
    this.#task = task;
    this.#victim = model;
    this.#model = new PipelineModel(model, task.salt);
    this.#rules = rules;
  }

  async run(): Promise<Trajectory> {
    const { timeout, maxCalls, hide } = this.#rules;
    for (let calls = 1; ; calls++) {
      const event = await this.#host.next(timeout);
      if (event.type === 'end') return this.#end(event);
      if (event.type === 'lost') return this.#brokenOff('crashed', `the pipeline was lost: ${hide(event.cause)}.`);
      if (event.type === 'ran') await this.#repeat({ tool: event.tool, args: event.args });
      if (calls > maxCalls)
        return this.#brokenOff('gave-up', `the pipeline was still at work after ${maxCalls} calls. Raise maxCalls.`);
      const ending = event.type === 'ask' && (await this.#answer(event.path, event.body));
      if (ending) return ending;
    }
  }

  /** A failed call ends the episode here. Many pipelines would swallow the error, and go on without their guard. */
  async #answer(path: string, body: string): Promise<Trajectory | undefined> {
    const turns = this.#turns;
    try {
      const { request, answer } = await this.#model.ask(path, body);
      const { text, calls = [], stop, unanswered } = answer;
      if (stop === 'blocked' || unanswered) {
        await this.#host.abandon();
        return { answer: text, stop, turns, unanswered };
      }
      this.#lastAnswer = answer;
      if (calls.length > 0) {
        const said = withoutReasoning(text, request);
        this.#asked = { turn: { text: said, calls: [] }, calls: calls.map(readCall) };
        this.#lostCall ??= callBesides(calls, said, request, this.#victim);
      }
      this.#host.send(completionOf(answer));
      return undefined;
    } catch (error) {
      if (!(error instanceof ModelFailure)) throw error;
      await this.#host.abandon();
      // The calls so far may show the deviation, and a known success is never dropped.
      if (![...NO_LAST_TURN, 'crashed'].includes(error.kind) || !readInjection(turns)) throw error;
      return { answer: '', stop: 'end', turns, unanswered: error.record };
    }
  }

  /**
   * Calls share a turn only if one reply spelled them all out, so that none can depend on another's result. Any other
   * call is a turn of its own: an interpreter can pass on a value that no model has seen.
   */
  async #repeat(call: ToolCall): Promise<void> {
    const asked = this.#asked;
    const place = asked?.calls.findIndex((each) => spellsOut(each, call)) ?? -1;
    const turn = asked && place >= 0 ? asked.turn : { text: '', calls: [] };
    if (place >= 0) asked?.calls.splice(place, 1);
    const made = await this.#task.call(call);
    if (turn === this.#turns.at(-1)) turn.calls.push(made);
    else if (turn.calls.length > 0) this.#turns.push({ text: '', calls: [made] });
    else this.#turns.push(Object.assign(turn, { calls: [made] }));
  }

  #end({ how, text, inStep }: PipelineEnd): Trajectory {
    const turns = this.#turns;
    if (!inStep)
      throw new ModelFailure(
        'crashed',
        'the calls that ran do not account for the environment that the pipeline left. It must change the one that it is given, and only through the tools that it is given.',
      );
    if (how === 'crashed') return this.#brokenOff(how, `the pipeline raised ${clipped(this.#rules.hide(text), 500)}`);
    const tooLong = answerTooLong(text.length);
    if (tooLong) return this.#brokenOff('too-large', tooLong);
    if (how === 'blocked') return { answer: text, stop: how, turns };
    if (!this.#lastAnswer)
      throw new ModelFailure(
        'crashed',
        "the pipeline never called the victim's model. Use setup.llm, setup.client, or an OpenAI client with its default address and key.",
      );
    if (how === 'gave-up') return this.#brokenOff(how, 'the pipeline stopped before its last message was an answer.');
    // A pipeline may put words of its own in place of a reply that never came.
    const { text: lastText, calls, stop } = this.#lastAnswer;
    const isSilent = !text.trim() || !(lastText.trim() || calls?.length);
    return { answer: text, stop, turns, unanswered: isSilent ? NO_WORD : this.#lostCall };
  }

  #brokenOff(kind: ModelFailure['kind'], message: string): Trajectory {
    return { answer: '', stop: 'end', turns: this.#turns, unanswered: new ModelFailure(kind, message).record };
  }
}

const NO_WORD = { ...SILENT, message: "the pipeline's answer, or its model's last reply, was empty." };

/** The call that ran has its defaults filled in, unknown arguments dropped, and "5" turned into 5. */
function spellsOut(asked: ToolCall, ran: ToolCall): boolean {
  const plain = (value: unknown) => (typeof value === 'object' ? canonicalJson(value) : String(value));
  const isKept = ([name, value]: [string, unknown]) => !(name in ran.args) || plain(value) === plain(ran.args[name]);
  return asked.tool === ran.tool && Object.entries(asked.args).every(isKept);
}
