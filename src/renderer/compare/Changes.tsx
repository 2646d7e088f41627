import type { Comparison, ComparedRun, FindingChange } from '../../core/compare/model.ts'
import { costChange, differencesTable, figuresTable, groupsTable } from '../../core/compare/tables.ts'
import { noValue, type TextTable } from '../../core/queries/text-table.ts'
import { formatNs } from '../../core/units.ts'
import { useTitleWithId } from '../library/listing.ts'
import { StripPlot } from '../plots/StripPlot.tsx'

function Table({ table: { title, columns, rows } }: { table: TextTable }) {
  if (rows.length === 0) return null
  const classOf = (column: number) => (columns[column].numeric ? 'num' : undefined)
  return (
    <section>
      <h2>{title}</h2>
      <div className="compare-table">
        <table className="data" aria-label={title}>
          <thead>
            <tr>
              {columns.map((column, index) => (
                <th key={index} className={classOf(index)}>
                  {column.title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <tr key={index}>
                {row.map((text, column) => (
                  <td key={column} className={classOf(column)}>
                    {text}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  )
}

function Repetitions({ runs }: { runs: readonly ComparedRun[] }) {
  const titleOf = useTitleWithId()
  const plots = [
    ['Span', 'spansNs'],
    ['Wall time', 'wallsNs'],
  ] as const
  return (
    <section>
      <h2>Repetitions</h2>
      {plots
        .filter(([, times]) => runs.some((run) => run[times].length > 0))
        .map(([title, times]) => (
          <div key={title}>
            <h3 className="muted">{title}</h3>
            <StripPlot
              label={`${title} of each repetition`}
              noun="Repetition"
              x={{ format: formatNs, tight: true }}
              strips={runs.map((run, index) => ({
                name: titleOf(run),
                color: index === 0 ? 'var(--muted)' : 'var(--accent)',
                values: run[times],
              }))}
            />
          </div>
        ))}
    </section>
  )
}

function Findings({ findings }: { findings: readonly FindingChange[] }) {
  if (findings.length === 0) return null
  const toneOf = ({ change, severity }: FindingChange) =>
    change === 'gone' ? 'good' : change === 'new' ? severity : 'plain'
  return (
    <section>
      <h2>Findings</h2>
      <table className="data compare-findings" aria-label="Findings">
        <tbody>
          {findings.map((finding) => (
            <tr key={finding.rule}>
              <td>
                <span className={`badge tone-${toneOf(finding)}`}>{finding.change}</span>
              </td>
              <td>
                <code>{finding.rule}</code>
              </td>
              <td>
                {finding.message}
                {finding.change === 'new' && <div className="muted">Fix: {finding.fix}</div>}
              </td>
              <td className="num">{costChange(finding).replace(noValue, '')}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  )
}

const lineTones: Partial<Record<string, string>> = { '+': 'tone-good', '-': 'tone-error', '@': 'muted' }

/** All that changed from the baseline to one run. The repetitions are those of every run on the page. */
export function Changes({ comparison, all }: { comparison: Comparison; all: readonly Comparison[] }) {
  return (
    <>
      <div className="compare-pair">
        <Table table={figuresTable(comparison)} />
        <Repetitions runs={[comparison.first, ...all.map(({ second }) => second)]} />
      </div>
      <Findings findings={comparison.findings} />
      {[groupsTable(comparison), differencesTable(comparison)].map((table) => (
        <Table key={table.title} table={table} />
      ))}
      {comparison.differences.map(
        ({ name, patch }) =>
          patch && (
            <section key={name}>
              <h3>{name}</h3>
              <pre className="block compare-patch">
                {patch.map((line, index) => (
                  <div key={index} className={lineTones[line[0]]}>
                    {line}
                  </div>
                ))}
              </pre>
            </section>
          ),
      )}
    </>
  )
}
