import { X } from 'lucide-react'
import { useEffect, useState } from 'react'
import type { Stacked } from '../../protocol/compare.ts'
import type { Alignment } from '../../core/compare/alignment.ts'
import { maxSearchLength } from '../../core/queries/search-terms.ts'
import type { RunListing } from '../../core/run/model.ts'
import { Viewport } from '../../core/timeline/viewport.ts'
import { formatParameters } from '../../core/workload/parameters.ts'
import type { Answer } from '../bridge/queries.ts'
import { Empty } from '../controls/Empty.tsx'
import { IconButton } from '../controls/IconButton.tsx'
import { markOf, useRunTitles, verdictMarks } from '../library/listing.ts'
import { compareRuns, showRun } from '../state/navigate.ts'
import { TimelineChart } from '../timeline/TimelineChart.tsx'
import { useCompareChoices } from './choices.ts'
import { describeScope, type NamedScope } from '../../core/trace/scope.ts'

/** Of a compact chart: its axis and headings, and each lane. */
const frameHeight = 76
const laneHeight = 20

const align = (alignment: Alignment) => useCompareChoices.setState({ alignment })

function AlignmentPicker({ named, problem }: { named: readonly NamedScope[]; problem?: string }) {
  const alignment = useCompareChoices((choices) => choices.alignment)
  const choices: [string, Alignment][] = [
    ['the start', { type: 'start' }],
    ...named.map((scope): [string, Alignment] => [describeScope(scope), { type: 'region', name: scope.name }]),
    ['a command', { type: 'command', search: '', chosen: {} }],
  ]
  const current = choices.findIndex(
    ([, each]) =>
      each.type === alignment.type && (each.type !== 'region' || JSON.stringify(each) === JSON.stringify(alignment)),
  )
  return (
    <>
      {problem && (
        <span className="muted clip" role="alert" title={problem}>
          {problem}
        </span>
      )}
      <label className="choice muted">
        Align at
        <select value={current} onChange={(event) => align(choices[Number(event.target.value)][1])}>
          {choices.map(([title], index) => (
            <option key={title} value={index}>
              {title}
            </option>
          ))}
        </select>
      </label>
      {alignment.type === 'command' && (
        <input
          aria-label="Command to align at"
          placeholder="Name or #id, or click a bar in each"
          size={30}
          spellCheck={false}
          maxLength={maxSearchLength}
          value={alignment.search}
          onChange={(event) => align({ type: 'command', search: event.target.value, chosen: {} })}
        />
      )}
    </>
  )
}

/** A heading adds the parameters in which the runs differ, unless the run's title has them. */
function tellingParameters(run: RunListing, title: string, runs: readonly RunListing[]): string {
  const paramsOf = ({ origin }: RunListing) => (origin.type === 'workload' ? origin.params : {})
  const differing = Object.entries(paramsOf(run)).filter(([name, value]) =>
    runs.some((other) => (paramsOf(other)[name] ?? value) !== value),
  )
  return formatParameters(
    Object.fromEntries(
      differing.filter(
        ([name, value]) =>
          !title.includes(formatParameters({ [name]: value })) && !title.split(' ').includes(String(value)),
      ),
    ),
  )
}

function RunHeading({
  run,
  runs,
  stacked,
}: {
  run: RunListing
  runs: readonly RunListing[]
  stacked: Stacked | null | undefined
}) {
  const others = runs.map(({ id }) => id).filter((id) => id !== run.id)
  const marks =
    run.status === 'complete' ? (stacked?.verdicts ?? []).map((verdict) => verdictMarks[verdict]) : [markOf(run)]
  const title = useRunTitles().get(run.id) ?? run.name
  return (
    <header className="toolbar">
      <button className="link clip" title="Open this run" onClick={() => showRun(run.id)}>
        #{run.id} {title}
      </button>
      <span className="muted clip">{tellingParameters(run, title, runs)}</span>
      {marks.map(({ text, tone }) => (
        <span key={text} className={`badge tone-${tone}`}>
          {text}
        </span>
      ))}
      {stacked?.found === false && <span className="muted clip">has no such place, so it is aligned at its start</span>}
      {stacked?.found && stacked.command !== null && (
        <span className="muted clip">aligned at #{stacked.commandId}</span>
      )}
      <span className="spacer" />
      {run === runs[0] ? (
        <span className="muted">Baseline</span>
      ) : (
        <button className="link" onClick={() => compareRuns([run.id, ...others])}>
          Make baseline
        </button>
      )}
      <IconButton icon={X} label={`Remove #${run.id} from the comparison`} onClick={() => compareRuns(others)} />
    </header>
  )
}

/** The runs' timelines on one scale, zooming and panning together. */
export function Timelines({ runs, stack }: { runs: readonly RunListing[]; stack: Answer<(Stacked | null)[]> }) {
  const [viewport] = useState(() => new Viewport())
  const { alignment, scope } = useCompareChoices()
  useEffect(() => viewport.reset(), [viewport, alignment.type, scope])
  const everyNamed = stack.data?.flatMap((stacked) => stacked?.namedScopes ?? []) ?? []
  const named = [...new Map(everyNamed.map((scope) => [scope.name, scope])).values()]

  function choose(run: number, command: number | null) {
    if (alignment.type === 'command' && command !== null)
      align({ ...alignment, chosen: { ...alignment.chosen, [run]: command } })
  }

  return (
    <section className="compare-timelines" aria-label="Timelines">
      <div className="toolbar">
        <h2>Timelines</h2>
        <span className="spacer" />
        <AlignmentPicker named={named} problem={stack.error} />
        <button onClick={() => viewport.jump(null)}>Fit</button>
      </div>
      {runs.map((run) => {
        const stacked = stack.data?.find((each) => each?.trace.run === run.id)
        return (
          <article key={run.id} aria-label={`Timeline of ${run.name}`}>
            <RunHeading run={run} runs={runs} stacked={stacked} />
            <div className="compare-chart" style={{ height: frameHeight + laneHeight * (stacked?.lanes ?? 3) }}>
              {stacked && (
                <TimelineChart
                  trace={stacked.trace}
                  scope={stacked.scope}
                  compact
                  viewport={viewport}
                  offsetNs={stacked.originNs}
                  onSelect={(command) => choose(run.id, command)}
                />
              )}
              {!stacked && stack.data && !stack.loading && <Empty title="Nothing was recorded" />}
            </div>
          </article>
        )
      })}
    </section>
  )
}
