import { rememberNothing, type Remember } from '../../byte-cache.ts'
import type { TraceHeader } from '../../trace/header.ts'
import { Kind, isWork, movesBytes, none, Role } from '../../trace/model.ts'
import type { Phase } from '../../trace/scope.ts'
import { scan, type Rows, type TraceSource } from '../../trace/source.ts'
import { isMapping, mainPhaseName, type DevicePhases, type Outline, type Phases } from './phases.ts'
import { resultOf, type BlockPass } from '../figures/block-pass.ts'
import { withEstimates } from '../figures/estimates/estimated-source.ts'
import { FirstLaunches } from './first-launches.ts'
import { findLoops } from './loops/find-loops.ts'

/** More pauses that create objects than this, after kernels of one name, are part of a loop. */
const mostSetUps = 16

const columns = ['kind', 'queue', 'name', 'call', 'startNs', 'endNs'] as const
type Commands = Rows<'commands', (typeof columns)[number]>

/** A few passes over the commands and the calls, in memory that does not grow with their number. */
export function findPhases(source: TraceSource, remember: Remember = rememberNothing): Phases {
  // The loops come first, since another thread may be finding the outline meanwhile.
  const found = remember('loops', null, () => findLoops(source))
  const outline = outlineOf(source, remember)
  const compiled = outline.devices.flatMap((device) => device?.lateStarts ?? [])
  const loops = found.loops.map((loop) => ({
    ...loop,
    lateStarts: compiled.filter(({ command }) => command >= loop.firstCommand && command < loop.endCommand),
  }))
  return { ...found, loops, ...outline }
}

/** It rests on estimated times, since a run seldom ends with a timed command. */
export const outlineOf = (source: TraceSource, remember: Remember): Outline =>
  resultOf(withEstimates({ source, remember }), outlinePass)

export const outlinePass: BlockPass<Outline> = { name: 'outline', read: findOutline }

function* findOutline(source: TraceSource): Generator<void, Outline> {
  const main = new MainCommands()
  const devices = new DeviceEdges(source.header)
  const launches = new FirstLaunches(source)
  const creations = new Creations(source)
  for (const commands of scan(source, 'commands', columns)) {
    main.add(commands)
    devices.add(commands)
    launches.add(commands)
    creations.add(commands)
    yield
  }
  const parts = main.parts(source)
  return {
    parts,
    main: parts.find(({ name }) => name === mainPhaseName) ?? null,
    devices: devices.result().map((edges, device) => edges && { ...edges, ...launches.result(device) }),
    createsRepeatedlyAfter: creations.result(),
  }
}

/** Finds the commands from the first to the last kernel, write, read or copy. */
class MainCommands {
  #first = none
  #end = 0
  #endNs = 0
  /** The latest END since `#first`, which counts only once another main command follows. */
  #latestNs = 0
  #firstWork = none
  #lastWork = none

  add({ kind, endNs, first, length }: Commands): void {
    for (let row = 0; row < length; row++) {
      if (isWork(kind[row])) this.#lastWork = first + row
      if (this.#firstWork === none) this.#firstWork = this.#lastWork
      const isMain = kind[row] === Kind.kernel || movesBytes(kind[row])
      if (this.#first === none) {
        if (!isMain) continue
        this.#first = first + row
      }
      if (endNs[row] > this.#latestNs) this.#latestNs = endNs[row]
      if (!isMain) continue
      this.#end = first + row + 1
      this.#endNs = this.#latestNs
    }
  }

  parts(source: TraceSource): Phase[] {
    const { regions, processes, endNs } = source.header
    const [first, end] = [this.#first, this.#end]
    // A measured region already says what the main part is, and several processes each set up in their own time.
    if (first === none || regions.some(({ measured }) => measured) || processes.length > 1) return []
    if (this.#firstWork === first && this.#lastWork === end - 1) return []
    const fromNs = Math.min(beginningOf(source, first), this.#endNs || endNs)
    const toNs = Math.max(fromNs, this.#endNs)
    const parts = [
      { name: 'set-up', firstCommand: 0, endCommand: first, startNs: 0, endNs: fromNs },
      { name: mainPhaseName, firstCommand: first, endCommand: end, startNs: fromNs, endNs: toNs },
      { name: 'tear-down', firstCommand: end, endCommand: source.lengths.commands, startNs: toNs, endNs },
    ]
    return parts.filter((part) => part.firstCommand < part.endCommand).map((part) => ({ type: 'phase', ...part }))
  }
}

/** When a command was enqueued, or else started. Infinity if neither is known. */
function beginningOf(source: TraceSource, command: number): number {
  const { call, startNs } = source.load('commands', ['call', 'startNs'], command, command + 1)
  const enterNs = call[0] === none ? NaN : source.load('calls', ['enterNs'], call[0], call[0] + 1).enterNs[0]
  return Math.min(...[enterNs, startNs[0]].filter((time) => time >= 0))
}

/** Finds each device's first START and last END of a kernel, or of any work but maps if it ran no kernel. */
class DeviceEdges {
  readonly #deviceOfQueue: Uint32Array
  /** At `2 * device` for kernels, and one further for other work. */
  readonly #firstNs: Float64Array
  readonly #lastNs: Float64Array

  constructor({ devices, queues }: TraceHeader) {
    this.#deviceOfQueue = Uint32Array.from(queues, ({ device }) => device)
    this.#firstNs = new Float64Array(2 * devices.length).fill(Infinity)
    this.#lastNs = new Float64Array(2 * devices.length).fill(-Infinity)
  }

  add({ kind, queue, startNs, endNs, length }: Commands): void {
    const [firstNs, lastNs] = [this.#firstNs, this.#lastNs]
    for (let row = 0; row < length; row++) {
      if (!isWork(kind[row]) || isMapping(kind[row])) continue
      const at = 2 * this.#deviceOfQueue[queue[row]] + (kind[row] === Kind.kernel ? 0 : 1)
      if (startNs[row] < firstNs[at]) firstNs[at] = startNs[row]
      if (endNs[row] > lastNs[at]) lastNs[at] = endNs[row]
    }
  }

  result(): (Omit<DevicePhases, 'compilingLaunches' | 'lateStarts'> | null)[] {
    return Array.from({ length: this.#firstNs.length / 2 }, (_, device) => {
      const at = [2 * device, 2 * device + 1].find((each) => this.#firstNs[each] < this.#lastNs[each])
      return at === undefined ? null : { setUpUntilNs: this.#firstNs[at], tearDownFromNs: this.#lastNs[at] }
    })
  }
}

/** Counts, by the kernel enqueued last, the pauses between two commands in which the host created objects. */
class Creations {
  readonly #counts = new Map<number, number>()
  readonly #creatingCalls: Iterator<number, undefined>
  #nextCreating: number
  #latestKernelName = 0

  constructor(source: TraceSource) {
    this.#creatingCalls = creatingCalls(source)
    this.#nextCreating = this.#creatingCalls.next().value ?? Infinity
  }

  add({ kind, name, call, length }: Commands): void {
    for (let row = 0; row < length; row++) {
      if (call[row] > this.#nextCreating) {
        this.#counts.set(this.#latestKernelName, (this.#counts.get(this.#latestKernelName) ?? 0) + 1)
        while (call[row] > this.#nextCreating) this.#nextCreating = this.#creatingCalls.next().value ?? Infinity
      }
      if (kind[row] === Kind.kernel) this.#latestKernelName = name[row]
    }
  }

  result(): number[] {
    return [...this.#counts].filter(([, count]) => count > mostSetUps).map(([name]) => name)
  }
}

/** A user event is a signal, not an object that takes time to set up. */
function* creatingCalls(source: TraceSource): Generator<number, undefined> {
  const userEvent = source.header.strings.indexOf('clCreateUserEvent')
  for (const { role, first, length } of scan(source, 'calls', ['role'])) {
    let row = role.indexOf(Role.create)
    if (row < 0) continue
    const { name } = source.load('calls', ['name'], first, first + length)
    for (; row >= 0; row = role.indexOf(Role.create, row + 1)) if (name[row] !== userEvent) yield first + row
  }
}
