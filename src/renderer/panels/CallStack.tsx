import { useState } from 'react'
import type { StackFrame } from '../../core/queries/call-stack.ts'
import { plural } from '../../core/units.ts'
import { Source } from './Source.tsx'

/** A longer series of a library's frames is folded, so that the user's own stay in view. */
const mostUnfolded = 2

function seriesOf(stack: readonly StackFrame[]): StackFrame[][] {
  const series: StackFrame[][] = []
  const foldable = ({ own, namesCall }: StackFrame) => !own && !namesCall
  stack.forEach((frame, at) => {
    if (at > 0 && foldable(frame) && foldable(stack[at - 1])) series.at(-1)!.push(frame)
    else series.push([frame])
  })
  return series
}

/** The frames, innermost first, beside the source text of the chosen one. */
export function CallStack({ stack }: { stack: readonly StackFrame[] }) {
  const [chosen, choose] = useState(stack.findIndex(({ namesCall }) => namesCall))
  const source = stack[chosen]?.source
  const row = (frame: StackFrame) => {
    const at = stack.indexOf(frame)
    return (
      <li key={at} className={frame.own ? undefined : 'muted'} aria-current={at === chosen} title={frame.path}>
        {frame.function && <code>{frame.function}</code>}{' '}
        {frame.source ? (
          <button type="button" className="link" onClick={() => choose(at)}>
            {frame.place}
          </button>
        ) : (
          frame.place
        )}
      </li>
    )
  }
  return (
    <div className="call-stack">
      <section aria-label="Call stack">
        <h3>Call stack</h3>
        <ol>
          {seriesOf(stack).map((frames) =>
            frames.length <= mostUnfolded ? (
              frames.map(row)
            ) : (
              <li key={stack.indexOf(frames[0])} className="muted">
                <details>
                  <summary>
                    {plural(frames.length, 'library frame')}, from {frames.at(-1)!.function ?? frames.at(-1)!.place}
                  </summary>
                  <ol>{frames.map(row)}</ol>
                </details>
              </li>
            ),
          )}
        </ol>
      </section>
      {source && <Source excerpt={source} />}
    </div>
  )
}
