import { firstOf } from '../../columns/table.ts'
import { readLaunchWords } from '../../trace/launch.ts'
import { Access, CommandFlag, Kind, MemoryType, none, type Trace } from '../../trace/model.ts'
import type { Predecessors } from './predecessors.ts'

/** What shows that the host uses a read's result before it goes on. What it does with memory is not recorded. */
export const ReadUse = {
  none: 0,
  /** The next read overwrites it, so the host has looked at it by then, as in a test for convergence. */
  inspected: 1,
  /** The launches after it take a new value each time, which is no counter. */
  steers: 2,
} as const

const mostSteeringBytes = 32 * 1024
/** More than a few values in one place are more likely output on its way to a file. */
const mostInspectedBytes = 256
const fewestReads = 8
/** Of each series of reads, so that the cost does not grow with the loop. */
const readsExamined = 48
const commandsExamined = 8

/** By command: a `ReadUse`. Small reads that the host waits for after the same kernel are judged together. */
export function findNeededReads(trace: Trace, predecessors: Predecessors): Uint8Array {
  const uses = new Uint8Array(trace.commands.length)
  if (!trace.has.synchronization || !trace.has.buffers) return uses
  for (const { reads, atOnce } of awaitedSmallReads(trace, predecessors)) {
    if (reads.length < fewestReads) continue
    const first = Math.max((reads.length - readsExamined) >> 1, 0)
    const examined = reads.slice(first, first + readsExamined)
    const use =
      atOnce && steersLaunches(trace, examined)
        ? ReadUse.steers
        : isOverwritten(trace, examined)
          ? ReadUse.inspected
          : ReadUse.none
    for (const read of reads) uses[read] = use
  }
  return uses
}

interface Series {
  readonly reads: number[]
  /** The host waited for them before its next launch, and not only later. */
  readonly atOnce: boolean
}

/** The small reads and maps that the host waited for. */
function awaitedSmallReads(trace: Trace, { waitingCalls, awaited }: Predecessors): Iterable<Series> {
  const { kind, name, bytes, flags, call, accessesEnd, length } = trace.commands
  const series = new Map<number, Series>()
  const isAwaited = new Uint8Array(length)
  for (let i = 0; i < awaited.length; i++) if (awaited[i] !== none) isAwaited[awaited[i]] = 1
  let [kernelName, wait] = [0, 0]
  let pending: number[] = []
  for (let command = 0; command < length; command++) {
    if (kind[command] !== Kind.kernel) {
      const reads =
        kind[command] === Kind.read ||
        (kind[command] === Kind.map && !(trace.accesses.mode[firstOf(accessesEnd, command)] & Access.write))
      if (reads && bytes[command] <= mostSteeringBytes) pending.push(command)
      continue
    }
    if (pending.length > 0) {
      let awaitedUpTo = none
      for (; wait < waitingCalls.length && waitingCalls[wait] < call[command]; wait++)
        awaitedUpTo = Math.max(awaitedUpTo, awaited[wait])
      // Many in a row are a download in pieces.
      for (const [place, read] of pending.length <= commandsExamined ? pending.entries() : []) {
        const atOnce = (flags[read] & CommandFlag.blocking) !== 0 || read <= awaitedUpTo
        if (!atOnce && !isAwaited[read]) continue
        const key = 2 * (kernelName * commandsExamined + place) + Number(atOnce)
        if (series.has(key)) series.get(key)!.reads.push(read)
        else series.set(key, { reads: [read], atOnce })
      }
      pending = []
    }
    kernelName = name[command]
  }
  return series.values()
}

function isOverwritten({ commands, accesses, memories }: Trace, reads: readonly number[]): boolean {
  const places = reads.map((read) => {
    if (commands.bytes[read] > mostInspectedBytes) return NaN
    // A map has no host side, and its pointer is good only until the unmap.
    if (commands.kind[read] === Kind.map) return 0
    for (let access = firstOf(commands.accessesEnd, read); access < commands.accessesEnd[read]; access++) {
      if (memories.type[accesses.memory[access]] === MemoryType.host) return accesses.begin[access]
    }
    return NaN
  })
  return places.filter((place, at) => place === places[at - 1]).length >= places.length / 2
}

function steersLaunches({ commands, launches }: Trace, reads: readonly number[]): boolean {
  const { kind, name, detail, length } = commands
  const series = new Map<string, DataView[]>()
  for (const read of reads) {
    for (let command = read + 1; command <= read + commandsExamined && command < length; command++) {
      // What follows a further launch and read may rest on that one.
      if (kind[command] === Kind.read && kind[command - 1] === Kind.kernel) break
      if (kind[command] !== Kind.kernel || detail[command] === none) continue
      readLaunchWords(launches.word, detail[command]).arguments.forEach((argument, index) => {
        if (argument.type !== 'value' || ![4, 8].includes(argument.bytes.length)) return
        const key = `${command - read} ${name[command]} ${index} ${argument.bytes.length}`
        series.set(key, [...(series.get(key) ?? []), new DataView(argument.bytes.buffer, 0, argument.bytes.length)])
      })
    }
  }
  return series.values().some((values) => values.length >= reads.length / 2 && isIrregular(values))
}

/** Neither as integers nor as floats do the values stay, alternate, or move by a steady step or factor. */
function isIrregular(values: readonly DataView[]): boolean {
  const integers = values.map((view) => view.getInt32(0, true))
  const floats = values.map((view) => (view.byteLength === 4 ? view.getFloat32(0, true) : view.getFloat64(0, true)))
  const stepsOf = (numbers: number[]) => numbers.slice(1).map((number, at) => Math.abs(number - numbers[at]))
  const isSteady = (steps: number[]) =>
    steps.filter((step, at) => step > 0 && Math.abs(step - steps[at - 1]) <= 0.02 * step).length >= steps.length / 2
  const changes = stepsOf(floats).filter((step) => step !== 0).length
  const lately = new Set(floats.slice(0, 16)).size
  return (
    changes >= values.length / 2 &&
    lately > 3 &&
    ![integers, floats, floats.map((float) => Math.log(Math.abs(float)))].map(stepsOf).some(isSteady)
  )
}
