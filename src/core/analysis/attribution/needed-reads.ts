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
/** Those of other threads and ranks lie in between. */
const commandsSearched = 1024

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

/** What one thread has enqueued since its last kernel. */
interface SinceKernel {
  kernelName: number
  reads: number[]
  awaitedUpTo: number
}

function isSmallRead({ commands: { kind, bytes, accessesEnd }, accesses }: Trace, command: number): boolean {
  if (!(bytes[command] <= mostSteeringBytes)) return false
  if (kind[command] !== Kind.map) return kind[command] === Kind.read
  return !(accesses.mode[firstOf(accessesEnd, command)] & Access.write)
}

/** The small reads and maps that the host waited for. Each thread has series of its own. */
function awaitedSmallReads(trace: Trace, { waitingCalls, awaited }: Predecessors): Iterable<Series> {
  const { kind, name, flags, call, length } = trace.commands
  const { thread } = trace.calls
  const series = new Map<number, Series>()
  const threads: SinceKernel[] = []
  const stateAt = (row: number) => (threads[thread[row]] ??= { kernelName: 0, reads: [], awaitedUpTo: none })
  const isAwaited = new Uint8Array(length)
  for (let i = 0; i < awaited.length; i++) if (awaited[i] !== none) isAwaited[awaited[i]] = 1
  for (let command = 0, wait = 0; command < length; command++) {
    if (call[command] === none) continue
    for (; wait < waitingCalls.length && waitingCalls[wait] < call[command]; wait++) {
      const waiter = stateAt(waitingCalls[wait])
      waiter.awaitedUpTo = Math.max(waiter.awaitedUpTo, awaited[wait])
    }
    const own = stateAt(call[command])
    if (kind[command] !== Kind.kernel) {
      if (isSmallRead(trace, command)) own.reads.push(command)
      continue
    }
    // Many in a row are a download in pieces.
    for (let place = 0; place < own.reads.length && own.reads.length <= commandsExamined; place++) {
      const read = own.reads[place]
      const atOnce = (flags[read] & CommandFlag.blocking) !== 0 || read <= own.awaitedUpTo
      if (!atOnce && !isAwaited[read]) continue
      const after = thread[call[read]] * trace.strings.length + own.kernelName
      const key = 2 * (after * commandsExamined + place) + Number(atOnce)
      if (series.has(key)) series.get(key)!.reads.push(read)
      else series.set(key, { reads: [read], atOnce })
    }
    if (own.reads.length > 0) own.reads = []
    own.kernelName = name[command]
  }
  return series.values()
}

/** The first few kernels that a read's thread launched after it. What follows a further read may rest on that one. */
export function launchesAfter({ commands: { kind, call, length }, calls: { thread } }: Trace, read: number): number[] {
  const found: number[] = []
  const end = Math.min(read + commandsSearched, length)
  for (let command = read + 1; command < end && found.length < commandsExamined; command++) {
    if (thread[call[command]] !== thread[call[read]]) continue
    if (kind[command] === Kind.kernel) found.push(command)
    else if (kind[command] === Kind.read && found.length > 0) break
  }
  return found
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

function steersLaunches(trace: Trace, reads: readonly number[]): boolean {
  const { name, detail } = trace.commands
  const series = new Map<string, DataView[]>()
  for (const read of reads) {
    for (const [place, command] of launchesAfter(trace, read).entries()) {
      if (detail[command] === none) continue
      readLaunchWords(trace.launches.word, detail[command]).arguments.forEach((argument, index) => {
        if (argument.type !== 'value' || ![4, 8].includes(argument.bytes.length)) return
        const key = `${place} ${name[command]} ${index} ${argument.bytes.length}`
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
