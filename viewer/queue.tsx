import type { ComponentChildren } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { QueueEntry } from '../src/server/api.ts';
import { useKeys } from './keys.ts';
import { withQuery } from './route.ts';
import { request, useFetched } from './server.ts';
import { Problem, Text, Waiting } from './text.tsx';

/** As the server takes it. */
type Annotator = { annotator: string; model?: 'yes' };

export interface QueueProps<Item> {
  name: string;
  /** The words for yes and for no. */
  answers: [string, string];
  show(item: Item): ComponentChildren;
  /** What comes next, once every item has an answer. */
  afterwards: ComponentChildren;
}

/** Items to answer one at a time, with a key each. The name lasts as long as the tab, so the next person is asked anew. */
export function QueueView<Item extends { id: string }>(props: QueueProps<Item>) {
  const [who, setWho] = useState<Annotator | null>(JSON.parse(sessionStorage.getItem('annotator') ?? 'null'));
  const sign = (annotator: Annotator | null) => {
    sessionStorage.setItem('annotator', JSON.stringify(annotator));
    setWho(annotator);
  };
  return who ? <Items {...props} key={props.name} who={who} onLeave={() => sign(null)} /> : <SignIn onSign={sign} />;
}

function SignIn({ onSign }: { onSign(annotator: Annotator): void }) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => input.current?.focus(), []);
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const fields = new FormData(event.target as HTMLFormElement);
    onSign({ annotator: String(fields.get('name')).trim(), model: fields.has('model') ? 'yes' : undefined });
  };
  return (
    <form class="card sign-in" onSubmit={submit}>
      <h1>Who is answering?</h1>
      <p class="quiet">Each answer is saved at once under this name. Give the same name later to continue.</p>
      <input
        ref={input}
        name="name"
        aria-label="Your name"
        placeholder="Your name"
        required
        pattern=".*\S.*"
        maxLength={100}
      />
      <label>
        <input type="checkbox" name="model" /> These answers come from a model
      </label>
      <button type="submit">Start</button>
    </form>
  );
}

function Items<Item extends { id: string }>(props: QueueProps<Item> & { who: Annotator; onLeave(): void }) {
  const { name, who, answers } = props;
  const path = withQuery(`queues/${name}`, who);
  const listed = useFetched<QueueEntry[]>(path);
  const [saved, setSaved] = useState<Record<string, boolean>>({});
  // Unless someone has moved, the item shown is the first without an answer.
  const [chosen, choose] = useState<string>();
  const [note, setNote] = useState('');
  const [failure, setFailure] = useState<string>();
  const isSaving = useRef(false);
  const noteInput = useRef<HTMLInputElement>(null);

  const entries = (listed.data ?? []).map(({ id, answer }) => ({ id, answer: saved[id] ?? answer }));
  const isOpen = ({ answer }: QueueEntry) => answer === undefined;
  const entry = entries.find(({ id }) => id === chosen) ?? entries.find(isOpen);
  const at = entry ? entries.indexOf(entry) : entries.length;
  const fetched = useFetched<Item>(entry && withQuery(`queues/${name}/item`, { ...who, id: entry.id }));
  const item = fetched.data?.id === entry?.id ? fetched.data : undefined;

  const moveTo = (other: QueueEntry | undefined) => {
    choose(other?.id);
    setNote('');
    scrollTo(0, 0);
  };
  const step = (by: number) => at + by >= 0 && moveTo(entries[at + by]);
  // Only an item that is on the screen can be answered, and the page moves on only once the answer is on the disk.
  const answer = async (value: boolean) => {
    if (!item || isSaving.current) return;
    isSaving.current = true;
    try {
      await request(path, { id: item.id, answer: value, note });
      setSaved((before) => ({ ...before, [item.id]: value }));
      setFailure(undefined);
      moveTo(entries.slice(at + 1).find(isOpen));
    } catch (error) {
      setFailure(`This answer was not saved. ${(error as Error).message}`);
    } finally {
      isSaving.current = false;
    }
  };
  useKeys({
    y: () => answer(true),
    n: () => answer(false),
    j: () => step(1),
    k: () => step(-1),
    c: () => noteInput.current?.focus(),
  });
  if (!listed.data) return <Waiting error={listed.error} />;

  const answered = entries.length - entries.filter(isOpen).length;
  return (
    <>
      <div class="toolbar">
        <span role="status">
          {entry && `Item ${at + 1} · `}
          {answered} of {entries.length} answered
        </span>
        <progress max={entries.length || 1} value={answered} />
        <span>
          <Text>{who.annotator}</Text> {who.model && '(model-labelled) '}
          <button type="button" onClick={props.onLeave}>
            Change
          </button>
        </span>
      </div>
      <div class="item" key={item?.id}>
        {!entry ? (
          <section class="card">
            <h1>{entries.length > 0 ? 'All answered and saved' : 'There is nothing to answer'}</h1>
            {entries.length > 0 && props.afterwards}
          </section>
        ) : item ? (
          props.show(item)
        ) : (
          <Waiting error={fetched.error} />
        )}
      </div>
      <footer class="answers">
        {failure && <Problem error={failure} />}
        <button type="button" disabled={at === 0} onClick={() => step(-1)}>
          Back <kbd>k</kbd>
        </button>
        {[true, false].map((value) => (
          <button
            type="button"
            class="answer"
            disabled={!item}
            aria-pressed={entry?.answer === value}
            onClick={() => answer(value)}
          >
            {answers[value ? 0 : 1]} <kbd>{value ? 'y' : 'n'}</kbd>
          </button>
        ))}
        <button type="button" disabled={!entry} onClick={() => step(1)}>
          Skip <kbd>j</kbd>
        </button>
        <input
          ref={noteInput}
          aria-label="Note"
          placeholder="A note to save with the answer (c)"
          maxLength={10_000}
          value={note}
          onInput={({ currentTarget }) => setNote(currentTarget.value)}
          onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
        />
      </footer>
    </>
  );
}
