import { formatBytes, formatCount, formatNs, formatPercent } from '../units.ts'
import { formatInstant } from './axis.ts'
import { bandAt, type Hit } from './hit.ts'
import { cutBit, inkNames, inkOf, stateTitles, subjectOf, type InkName } from './model.ts'
import { bytesAt } from './paint/memory.ts'
import { Scale, type Scene } from './paint/scene.ts'
import { inkTitles } from './palette.ts'
import { lengthOf } from './viewport.ts'
import { commandId, type Numbered } from '../trace/command-ids.ts'

export interface Fact {
  readonly name: string
  readonly value: string
  readonly ink?: InkName
}

/** What a tooltip says. */
export interface Description {
  readonly title: string
  readonly ink?: InkName
  readonly facts: readonly Fact[]
}

const share = (part: number) => (part < 0.005 ? 'under 1%' : formatPercent(part))

/** Null unless the point is on a memory lane's curve. */
export function describeMemoryAt(scene: Scene, x: number, y: number): Description | null {
  const memory = bandAt(scene, y)?.lane?.memory
  const scale = new Scale(scene.view, scene.width)
  const ns = scale.ns(x)
  if (!memory || x < scale.left || ns < 0 || ns > memory.endNs) return null
  const facts = [
    { name: 'Allocated here', value: formatBytes(bytesAt(memory.curve, ns)) },
    { name: 'Peak', value: formatBytes(memory.peakBytes) },
  ]
  return { title: 'Device memory', facts }
}

export function describeHit({ band, slice, tag, crowd }: Hit, originNs: number, numbered: Numbered = {}): Description {
  const subject = subjectOf[band.lane.type]
  const inks = inkNames[subject]
  const ink = inkOf(tag)
  const cut = (tag & cutBit) !== 0
  const duration = `${cut ? 'over ' : ''}${formatNs(lengthOf(slice))}`
  if (!crowd || (crowd.count === 1 && subject !== 'state')) {
    const start = formatInstant(slice.startNs - originNs, crowd ? lengthOf(crowd) * 10 : 1)
    const facts = [
      { name: 'Duration', value: duration },
      {
        name: 'Start',
        value: cut ? 'earlier, beside another' : crowd && lengthOf(crowd) > 1 ? `about ${start}` : start,
      },
    ]
    if (subject === 'command') facts.push({ name: 'Command', value: `#${commandId(numbered, slice.id)}` })
    if (inks[ink] === 'blocked') facts.push({ name: 'Thread', value: 'blocked' })
    return { title: slice.label, ink: inks[ink], facts }
  }
  const titleOf = (at: number) => (subject === 'state' ? stateTitles[at] : inkTitles[inks[at]])
  const busy = inks.flatMap((name, at) =>
    crowd.busy[at] > 0 ? [{ name: titleOf(at), value: share(crowd.busy[at]), ink: name }] : [],
  )
  if (subject === 'state') return { title: `Share of these ${formatNs(lengthOf(crowd))}`, facts: busy }
  const longest = { name: crowd.outlier ? 'Outlier' : 'Longest', value: `${slice.label}, ${duration}` }
  return { title: `${formatCount(crowd.count)} ${subject}s in ${formatNs(lengthOf(crowd))}`, facts: [...busy, longest] }
}
