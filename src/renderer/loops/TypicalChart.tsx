import { max, min } from 'd3'
import type { TypicalIteration } from '../../core/queries/typical-iteration.ts'
import { commandInkName } from '../../core/timeline/palette.ts'
import { Kind, kindNames } from '../../core/trace/model.ts'
import { formatNs, plural } from '../../core/units.ts'
import type { ListedLoop } from '../../protocol/loops.ts'
import { goToCommand, usePalette } from '../panels/parts.tsx'
import { shownId } from '../panels/words.ts'

interface TypicalChartProps {
  readonly loop: ListedLoop
  readonly iteration: TypicalIteration
  onPick(): void
}

/** A small Gantt chart with a row for each command. Those on the critical path are solid. */
export function TypicalChart({ loop, iteration, onPick }: TypicalChartProps) {
  const palette = usePalette()
  const { index, timed, commands } = iteration
  const fromNs = Math.min(iteration.startNs, min(timed, ({ startNs }) => startNs) ?? Infinity)
  const spanNs = Math.max(iteration.endNs, max(timed, ({ endNs }) => endNs) ?? 0) - fromNs || 1
  const percent = (ns: number) => `${(100 * ns) / spanNs}%`
  return (
    <>
      <h3>
        <button className="link" onClick={onPick}>
          Typical iteration, #{index}
        </button>
        {timed.length > 0 && <span className="muted">{formatNs(spanNs)}</span>}
      </h3>
      {timed.map(({ id, name, kind, direction, queue, startNs, endNs, critical }) => (
        <button
          key={id}
          className={critical ? 'loop-row critical' : 'loop-row'}
          title={`${name} #${shownId(id)} in ${queue}${critical ? ', on the critical path' : ''}`}
          onClick={() => goToCommand(id)}
        >
          <span className="clip">{kind === Kind.kernel || kind === Kind.other ? name : kindNames[kind]}</span>
          <span className="loop-track">
            <span
              style={{
                left: percent(startNs - fromNs),
                width: percent(endNs - startNs),
                color: palette[commandInkName(kind, direction)],
              }}
            />
          </span>
          <span className="num">{formatNs(endNs - startNs)}</span>
        </button>
      ))}
      {timed.some(({ critical }) => critical) && <p className="muted">Solid bars are on the critical path.</p>}
      {loop.profile.isSampled && timed.length > 0 && spanNs > loop.medianNs && (
        <p className="muted">Timing lengthens an iteration. Most were not timed, and the median is of those.</p>
      )}
      {timed.length < commands && (
        <p className="muted">
          {timed.length > 0
            ? `${plural(commands - timed.length, 'more command is', 'more commands are')} not drawn.`
            : 'Its commands were not timed.'}
        </p>
      )}
    </>
  )
}
