import type { RecordedCommand, ReplayDetails } from '../../core/queries/details.ts'
import { commandInkName } from '../../core/timeline/palette.ts'
import { formatCount, plural } from '../../core/units.ts'
import { Swatch } from './parts.tsx'
import './replay-contents.css'

const caveats = {
  mixed: 'It holds both kernels and transfers, and all its time counts as compute.',
  startsAtMarker:
    'This driver stamps only the end of a replay, so its other stamps are those of a marker that Queuescope put before it.',
}

/** The commands that a replay of a command buffer runs. */
export function ReplayContents({ replay }: { replay: ReplayDetails }) {
  const { count, commands, inOrder } = replay
  const order = inOrder ? 'They run in this order.' : 'Only their sync points and barriers order them.'
  const notes = (['mixed', 'startsAtMarker'] as const).filter((name) => replay[name]).map((name) => caveats[name])
  return (
    <section aria-label="Recorded commands" className="replay-contents">
      <h3>{plural(count, 'recorded command')}</h3>
      <table>
        <thead>
          <tr>
            {['#', 'Command', 'Size', 'Waits for', 'Memory', 'Recorded at'].map((title) => (
              <th key={title} scope="col">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {commands.map((command, place) => (
            <Row key={place} place={place} command={command} />
          ))}
        </tbody>
      </table>
      {count > commands.length && <p className="muted">and {formatCount(count - commands.length)} more</p>}
      <p className="muted">{[order, 'They have no times of their own.', ...notes].join(' ')}</p>
    </section>
  )
}

function Row({ place, command }: { place: number; command: RecordedCommand }) {
  const { name, kind, direction, size, waits, memory, site } = command
  return (
    <tr>
      <td className="muted">{place}</td>
      <td>
        <Swatch ink={commandInkName(kind, direction)} />
        {name}
      </td>
      <td>{size}</td>
      <td>{waits.map((wait) => `#${wait}`).join(', ')}</td>
      <td>{memory.join('; ')}</td>
      <td className="muted">{site}</td>
    </tr>
  )
}
