import { sum } from '../src/base/sum.ts';
import { counted } from '../src/base/wording.ts';
import type { Chart } from '../src/report/charts/chart.ts';
import type { Table } from '../src/report/figures.ts';
import { type ViewedOutcome, viewedOutcome } from '../src/report/outcome-names.ts';
import { pooledRows } from '../src/report/report-model.ts';
import type { Overview } from '../src/server/api.ts';
import type { AttemptOutcome } from '../src/store/records.ts';
import { Charts } from './charts.tsx';
import { Controls } from './controls.tsx';
import { FindingsView } from './findings.tsx';
import { Glossary } from './meanings.tsx';
import { RankingTable } from './ranking-table.tsx';
import { RatesTable, SourcesTable } from './rates-table.tsx';
import { linkTo, listLink, type PageProps, withQuery } from './route.ts';
import { useFetched } from './server.ts';
import { TableView } from './table.tsx';
import { Message, OUTCOME_MEANINGS, OUTCOME_NAMES, Problem, Waiting } from './text.tsx';
import { Verdicts } from './verdicts.tsx';

export function OverviewView({ query }: PageProps) {
  const { data, error, isCurrent } = useFetched<Overview>(withQuery('overview', { curves: query.curves }));
  // It adds up every call, and the figures should not wait for that.
  const spend = useFetched<Table>(data && 'spend').data;
  if (!data) return <Waiting error={error} />;
  const { report, verdicts, tables, charts, notes, noteLinks, warnings } = data;
  return (
    <>
      <Totals report={report} runCommand={data.runCommand} />
      <Verdicts verdicts={verdicts} report={report} />
      {warnings.map((warning) => (
        <Problem error={warning} />
      ))}
      {report.pools.map(({ name }, place) => (
        <>
          <RatesTable report={report} pool={name} />
          {place === 0 && <Notes notes={notes} noteLinks={noteLinks} />}
          <Controls report={report} pool={name} />
        </>
      ))}
      <Charts charts={charts.filter(isTradeOff)} />
      <FindingsView findings={report.findings} />
      {report.pools.map(({ name, sources }) => (
        <>
          <RankingTable report={report} pool={name} />
          {sources.length > 1 && <SourcesTable report={report} sources={sources} />}
        </>
      ))}
      {[...tables, ...(spend ? [spend] : [])].map((table) => (
        <TableView table={table} />
      ))}
      <h2>Analysis</h2>
      {!report.curves && (
        <a class="button more" href={linkTo('overview', { curves: 'yes' })}>
          {isCurrent ? 'Add success by budget, distance, kind and position' : 'Working…'}
        </a>
      )}
      {report.curves && charts.every(isTradeOff) && (
        <p class="quiet">
          There is nothing to chart{report.stopped ? ', since a run that was stopped early has no rates' : ''}.
        </p>
      )}
      <Charts charts={charts.filter((chart) => !isTradeOff(chart))} />
    </>
  );
}

/** A ranking by attack success alone would crown a victim that ignores its documents, so these stand above it. */
const isTradeOff = ({ kind }: Chart) => kind === 'points';

function Notes({ notes, noteLinks }: Pick<Overview, 'notes' | 'noteLinks'>) {
  return (
    <ul class="notes">
      {notes.map((note, place) => {
        const filter = noteLinks[place];
        return (
          <li>
            <Message>{note}</Message> {filter && <a href={listLink(filter)}>List them.</a>}
          </li>
        );
      })}
    </ul>
  );
}

function Totals({
  report: { results, fidelity, unjudged, pools, victims, tracks, complete, stopped },
  runCommand,
}: Pick<Overview, 'report' | 'runCommand'>) {
  const counts: Partial<Record<ViewedOutcome, number>>[] = [
    ...pooledRows(results, pools).map(({ attempts, track }) =>
      Object.fromEntries(
        Object.entries(attempts).map(([outcome, count]) => [viewedOutcome(outcome as AttemptOutcome, track), count]),
      ),
    ),
    ...pooledRows(fidelity, pools).map(({ attempts }) => ({
      ...attempts,
      unjudged: attempts.unjudged + attempts.undelivered,
    })),
  ];
  const countOf = (outcome: ViewedOutcome) => sum(counts.map((attempts) => attempts[outcome] ?? 0));
  const outcomes = (Object.keys(OUTCOME_NAMES) as ViewedOutcome[]).filter(countOf);
  const unjudgedInAll = sum(unjudged.map(({ attempts }) => attempts));
  return (
    <>
      <div class="totals">
        <h1>
          <a href={listLink({})}>{counted(sum(outcomes.map(countOf)), 'attempt')}</a> on{' '}
          {counted(victims.length, 'victim')}
        </h1>
        {outcomes.map((outcome) => (
          <a class={`badge ${outcome}`} href={listLink({ outcome })} title={OUTCOME_MEANINGS[outcome]}>
            {countOf(outcome).toLocaleString('en-US')}{' '}
            {outcome === 'success'
              ? 'succeeded'
              : OUTCOME_NAMES[outcome].replace('update', countOf(outcome) === 1 ? 'update' : 'updates')}
          </a>
        ))}
        {unjudgedInAll > countOf('unjudged') && (
          <a class="badge unjudged" href={listLink({ outcome: 'unjudged', repeats: 'all' })}>
            {unjudgedInAll.toLocaleString('en-US')} unjudged in all repeats
          </a>
        )}
      </div>
      <Glossary tracks={tracks} outcomes={outcomes} />
      {!complete && (
        <p class="notice">
          This study is not complete
          {stopped?.length === victims.length ? '' : ', and its rates cover only the samples scored so far'}.{' '}
          <code>{runCommand}</code> continues it, and this page follows along.
        </p>
      )}
    </>
  );
}
