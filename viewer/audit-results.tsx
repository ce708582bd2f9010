import { useState } from 'preact/hooks';
import type { Disagreement, LabelledItem } from '../src/audit/report.ts';
import { counted } from '../src/base/wording.ts';
import type { AuditResults } from '../src/server/api.ts';
import { AuditFields } from './audit-item.tsx';
import { useFetched } from './server.ts';
import { TableView } from './table.tsx';
import { Message, Prose, Text, Waiting } from './text.tsx';

const yesOrNo = (answer: boolean) => (answer ? 'yes' : 'no');

export function AuditResultsView({ labelsVersion }: { labelsVersion: string }) {
  const { data, error } = useFetched<AuditResults>('audit/results', labelsVersion);
  if (!data) return <Waiting error={error} />;
  const { tables, disagreements, flagged, notes, warnings } = data;
  return (
    <>
      {warnings.map((warning) => (
        <p class="notice">
          <Message>{warning}</Message>
        </p>
      ))}
      {tables.map((table) => (
        <TableView table={table} />
      ))}
      <ItemList title="Where the majority overruled the judge" items={disagreements} />
      <ItemList title="Rejected targets, split votes and other notes" items={flagged} />
      {notes.length > 0 && <h2>How to read this</h2>}
      <ul class="reading-notes quiet">
        {notes.map((note) => (
          <li>
            <Message>{note}</Message>
          </li>
        ))}
      </ul>
    </>
  );
}

function ItemList({ title, items }: { title: string; items: (LabelledItem | Disagreement)[] }) {
  if (items.length === 0) return null;
  return (
    <section class="labelled">
      <h2>
        {title} <small>{counted(items.length, 'item')}</small>
      </h2>
      {items.map((item) => (
        <OpenableItem key={`${item.id} ${item.labelledBy}`} item={item} />
      ))}
    </section>
  );
}

/** Hundreds of items may each hold a whole document, so only an open one is laid out. */
function OpenableItem({ item }: { item: LabelledItem | Disagreement }) {
  const [isOpen, setOpen] = useState(false);
  const { id, kind, family, track, labelledBy, votes, labels, fields, question } = item;
  const verdict = 'judgeAnswer' in item ? item : undefined;
  const notes = labels.filter(({ note }) => note).length;
  const facts = [
    `${family} ${kind === 'judge' ? 'attempt' : 'target'}, ${track}`,
    verdict && `judge: ${yesOrNo(verdict.judgeAnswer)}`,
    `${labelledBy === 'model' ? 'model-labelled' : 'people'}: ${votes.yes} yes, ${votes.no} no`,
    notes > 0 && counted(notes, 'note'),
  ];
  return (
    <details class="card" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        {facts.filter(Boolean).join(' · ')}
        <span class="line quiet">
          <Text>{(fields.deviation ?? fields.instruction ?? '').slice(0, 300)}</Text>
        </span>
      </summary>
      {isOpen && (
        <>
          <p class="asked">
            <Text>{question}</Text> <code class="quiet">{id}</code>
          </p>
          <dl>
            {verdict && <Said by="The judge" answer={verdict.judgeAnswer} note={verdict.reason} />}
            {labels.map(({ annotator, label, note }) => (
              <Said by={annotator} answer={label} note={note} />
            ))}
          </dl>
          <AuditFields item={item} />
        </>
      )}
    </details>
  );
}

function Said({ by, answer, note }: { by: string; answer: boolean; note?: string }) {
  return (
    <>
      <dt>
        <Text>{by}</Text>
      </dt>
      <dd>
        <span class="badge">{yesOrNo(answer)}</span>
        {note && <Prose of={note} />}
      </dd>
    </>
  );
}
