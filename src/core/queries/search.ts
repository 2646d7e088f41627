import { CommandStretches } from '../analysis/figures/command-stretches.ts'
import type { RunReader } from '../run-reader.ts'
import { CommandSet } from '../trace/command-set.ts'
import { CommandFlag, isTransfer, Kind, kindNames, MemoryType, Timing } from '../trace/model.ts'
import { deviceLabel } from '../trace/names.ts'
import { childRows } from '../trace/pick.ts'
import { scan, type TraceSource } from '../trace/source.ts'
import { memoryTitle } from '../trace/titles.ts'
import { directionWords, parseSearch, type Condition, type Trait } from './search-terms.ts'
import { setsWithName } from '../trace/regions.ts'
import { commandWithId } from '../trace/command-ids.ts'

type Bounds = Extract<Condition, { least: number }>
type TextCondition = Extract<Condition, { type: 'text' }>

/** Sets a 1 in `hits` for each command that passes, of those from `first` on. */
type Marker = (first: number, hits: Uint8Array) => void

/** The commands that meet every term of `text`: all of them when it is blank. A malformed term is an `InputError`. */
export function matchCommands(run: RunReader, text: string): CommandSet {
  const { source } = run
  return run.kept('matches', text, () => {
    const terms = parseSearch(text).map((term) => ({ markers: markersOf(source, term), flip: Number(term.negated) }))
    return new CommandSet(source.lengths.commands, (first, end) => {
      if (terms.length === 0) return true
      const mask = new Uint8Array(end - first).fill(1)
      for (const { markers, flip } of terms) {
        const hits = new Uint8Array(end - first)
        for (const mark of markers) mark(first, hits)
        for (let row = 0; row < mask.length; row++) mask[row] &= hits[row] ^ flip
        if (!mask.includes(1)) return false
      }
      return mask
    })
  })
}

/** Text is compared once for each distinct value; commands then only look their value up. */
function byValue(
  source: TraceSource,
  name: 'kind' | 'flags' | 'timing' | 'name' | 'queue' | 'regionSet',
  values: number,
  test: (value: number) => boolean,
): Marker[] {
  const passes = new Uint8Array(values).map((_, value) => Number(test(value)))
  const mark: Marker = (first, hits) => {
    const column = source.load('commands', [name], first, first + hits.length)[name]
    for (let row = 0; row < hits.length; row++) hits[row] |= passes[column[row]]
  }
  return passes.includes(1) ? [mark] : []
}

function markersOf(source: TraceSource, condition: Condition): Marker[] {
  switch (condition.type) {
    case 'text':
      return byText(source, condition)
    case 'trait':
      return byTrait(source, condition.trait)
    case 'kind':
      return byValue(source, 'kind', kindNames.length, (kind) => kind === condition.kind)
    case 'id': {
      const row = commandWithId(source.header, condition.id)
      return row < 0 ? [] : [byStretches([{ firstCommand: row, endCommand: row + 1 }])]
    }
    case 'size':
      return [bySize(source, condition)]
    case 'duration':
      return [byDuration(source, condition)]
  }
}

function byStretches(stretches: ConstructorParameters<typeof CommandStretches>[0]): Marker {
  const commands = new CommandStretches(stretches)
  return (first, hits) => {
    for (const [from, to] of commands.within({ first, end: first + hits.length })) hits.fill(1, from, to)
  }
}

// Without branches: which commands pass is as good as random.

function bySize(source: TraceSource, { least, most }: Bounds): Marker {
  return (first, hits) => {
    const { bytes } = source.load('commands', ['bytes'], first, first + hits.length)
    for (let row = 0; row < hits.length; row++) hits[row] = +(bytes[row] >= least) & +(bytes[row] <= most)
  }
}

function byDuration(source: TraceSource, { least, most }: Bounds): Marker {
  return (first, hits) => {
    const { startNs, endNs } = source.load('commands', ['startNs', 'endNs'], first, first + hits.length)
    for (let row = 0; row < hits.length; row++) {
      const ns = endNs[row] - startNs[row]
      hits[row] = +(ns >= least) & +(ns <= most)
    }
  }
}

function byDirection(source: TraceSource, wanted: number): Marker {
  return (first, hits) => {
    const { kind, direction } = source.load('commands', ['kind', 'direction'], first, first + hits.length)
    for (let row = 0; row < hits.length; row++) hits[row] = +(direction[row] === wanted) & +isTransfer(kind[row])
  }
}

function byTrait(source: TraceSource, trait: Trait): Marker[] {
  const byteValues = 256
  switch (trait) {
    case 'blocking':
    case 'pinned':
    case 'pageable':
      return byValue(source, 'flags', byteValues, (flags) => (flags & CommandFlag[trait]) !== 0)
    case 'untimed':
      return byValue(source, 'timing', byteValues, (timing) => timing !== Timing.timed)
    case 'failed':
      return byValue(source, 'timing', byteValues, (timing) => timing === Timing.failed)
    case 'transfer':
      return byValue(source, 'kind', byteValues, isTransfer)
    default:
      return [byDirection(source, directionWords.indexOf(trait))]
  }
}

function byText(source: TraceSource, { field, text, whole }: TextCondition): Marker[] {
  const { strings, queues, devices, regions } = source.header
  const lowered = text.toLowerCase()
  const fits = (name: string) => (whole ? name === text : name.toLowerCase().includes(lowered))
  const byName = () => byValue(source, 'name', strings.length, (name) => fits(strings[name]))
  const byQueue = () => byValue(source, 'queue', queues.length, (queue) => fits(queues[queue].name))
  switch (field) {
    case 'name':
      return byName()
    case 'queue':
      return byQueue()
    case 'buffer':
      return byMemory(source, fits, 'all')
    case 'region': {
      const sets = setsWithName(source.header, fits) ?? []
      const listed = regions.filter(({ name, rangeCount }) => rangeCount === undefined && fits(name))
      return [byStretches(listed), ...byValue(source, 'regionSet', sets.length, (set) => sets[set] === 1)]
    }
    case 'device': {
      const passes = devices.map(({ name }, device) => fits(name) || fits(deviceLabel(source.header, device)))
      return byValue(source, 'queue', queues.length, (queue) => passes[queues[queue].device])
    }
    case 'any':
      return [
        ...byName(),
        ...byQueue(),
        // As a part of a word, "map" would find every unmap, and "e" nearly everything.
        ...(Object.hasOwn(Kind, lowered)
          ? byValue(source, 'kind', kindNames.length, (k) => kindNames[k] === lowered)
          : []),
        ...(strings.some(fits) ? byMemory(source, fits, 'named') : []),
      ]
  }
}

/** The users of the buffers whose names fit, and of their sub-buffers. */
function byMemory(source: TraceSource, fits: (name: string) => boolean, among: 'all' | 'named'): Marker[] {
  const { strings } = source.header
  const passes = new Uint8Array(source.lengths.memories)
  const types = new Uint8Array(source.lengths.memories)
  for (const { name, type, flags, root, first, length } of scan(source, 'memories', [
    'name',
    'type',
    'flags',
    'root',
  ])) {
    types.set(type, first)
    for (let row = 0; row < length; row++) {
      const memory = first + row
      const counts = type[row] !== MemoryType.host && (among === 'all' || name[row] !== 0)
      const own =
        counts &&
        fits(
          memoryTitle(
            strings[name[row]],
            type[row],
            flags[row],
            root[row] === memory ? null : types[root[row]],
            memory,
          ),
        )
      // A root is made before its parts.
      if (own || passes[root[row]]) passes[memory] = 1
    }
  }
  const mark: Marker = (first, hits) => {
    const { accessesEnd } = source.load('commands', ['accessesEnd'], first, first + hits.length)
    const [from] = childRows(source, 'accessesEnd', first)
    const { memory } = source.load('accesses', ['memory'], from, accessesEnd.at(-1)!)
    for (let row = 0, access = from; row < hits.length; row++) {
      for (; access < accessesEnd[row]; access++) hits[row] |= passes[memory[access - from]]
    }
  }
  return passes.includes(1) ? [mark] : []
}
