import { Repeat } from 'lucide-react'
import { useState } from 'react'
import { loopFigures, loopTitle } from '../../core/queries/loop-tables.ts'
import { formatCount, formatNs } from '../../core/units.ts'
import type { ListedLoop } from '../../protocol/loops.ts'
import type { TraceRef } from '../../protocol/protocol.ts'
import { ask, useQuery } from '../bridge/queries.ts'
import { Empty, Loaded } from '../controls/Empty.tsx'
import { notifyOf } from '../state/notices.ts'
import { useView } from '../state/view.ts'
import { IterationPlot } from './IterationPlot.tsx'
import { TypicalChart } from './TypicalChart.tsx'
import './loops.css'

async function showIteration(trace: TraceRef, loop: number, index: number): Promise<void> {
  const place = await ask('loops.place', { trace, loop, index })
  if (place && useView.getState().trace?.run === trace.run)
    useView.setState({ range: place, reveal: { during: place, margin: 1 } })
}

function LoopView({ trace, loops }: { trace: TraceRef; loops: readonly ListedLoop[] }) {
  const [{ at, picked }, choose] = useState<{ at: number; picked: number | null }>({ at: 0, picked: null })
  const loop = loops[at] ?? loops[0]
  const place = loops.indexOf(loop)
  const slow = useQuery('loops.slow', { trace, loop: place }).data ?? []
  const typical = useQuery('loops.typical', { trace, loop: place })
  const hasRange = useView((view) => view.range !== null)
  function pick(index: number) {
    choose({ at: place, picked: index })
    showIteration(trace, place, index).catch(notifyOf)
  }
  return (
    <div className="loop">
      <header className="toolbar">
        {loops.length > 1 && (
          <select
            aria-label="Loop"
            value={place}
            onChange={(event) => choose({ at: Number(event.target.value), picked: null })}
          >
            {loops.map(({ iterations }, each) => (
              <option key={each} value={each}>
                {loopTitle(loops, each)} ({formatCount(iterations)})
              </option>
            ))}
          </select>
        )}
        <span className="loop-figures" title={loopFigures(loop)}>
          {loopFigures(loop)}
        </span>
        <input
          type="number"
          aria-label="Go to iteration"
          placeholder="Go to #"
          min={0}
          max={loop.iterations - 1}
          value={picked ?? ''}
          onChange={({ target }) =>
            target.value && target.validity.valid
              ? pick(target.valueAsNumber)
              : target.value || choose({ at: place, picked: null })
          }
        />
      </header>
      <section className="loop-times" aria-label="Iterations">
        <IterationPlot loop={loop} picked={hasRange ? picked : null} onPick={pick} />
        <ul className="loop-slow" aria-label="Slowest iterations">
          {slow.map(({ index, startNs, endNs, difference }) => (
            <li key={index} className="clip" title={difference}>
              <button className="link" onClick={() => pick(index)}>
                #{index} took {formatNs(endNs - startNs)}.
              </button>{' '}
              {difference}
            </li>
          ))}
        </ul>
      </section>
      <section className="loop-typical" aria-label="Typical iteration">
        <Loaded answer={typical}>
          {(iteration) => <TypicalChart loop={loop} iteration={iteration} onPick={() => pick(iteration.index)} />}
        </Loaded>
      </section>
    </div>
  )
}

export function LoopPanel() {
  const trace = useView((view) => view.trace)
  const answer = useQuery('loops.list', trace && { trace }, { keep: trace?.asOfMs !== undefined })
  return (
    <Loaded answer={answer}>
      {(loops) =>
        trace && loops.length > 0 ? (
          <LoopView key={`${trace.run}/${trace.repetition}`} trace={trace} loops={loops} />
        ) : (
          <Empty icon={Repeat} title="No loop">
            No sequence of commands repeats often enough in this run to be its loop.
          </Empty>
        )
      }
    </Loaded>
  )
}
