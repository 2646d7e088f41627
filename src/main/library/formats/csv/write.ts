import { firstOf, halvesOf } from '../../../../core/columns/table.ts'
import { usualDirections } from '../../../../core/trace/builder.ts'
import { CommandFlag, Kind, Status, kindNames, none, stampNames, type Trace } from '../../../../core/trace/model.ts'
import { commandsInScope, type Scope } from '../../../../core/trace/scope.ts'
import { directionNames } from '../api-kinds.ts'
import { TextBuffer } from '../text-buffer.ts'
import {
  extraColumns,
  guardFormula,
  labelOfName,
  stampColumns,
  standardColumns,
  type ColumnName,
  type ExtraColumn,
} from './columns.ts'

export interface CsvPart {
  readonly repetition: number
  /** Called twice, so that only one repetition at a time need be in memory. */
  readonly load: () => Trace
}

type CellWriter = (command: number) => unknown

const statusNames = Object.keys(Status)

/** Semicolons and tabs are quoted too: a spreadsheet may split at them, and a formula could start there. */
function encode(text: string): Uint8Array {
  const guarded = guardFormula(text)
  return Buffer.from(/[",;\t\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded)
}

/** Two queues may share a name, but their labels must tell them apart. */
function distinct(labels: readonly string[]): string[] {
  const taken = new Set<string>()
  return labels.map((label, index) => {
    while (taken.has(label) || label === '') label = `${label} #${index}`.trim()
    taken.add(label)
    return label
  })
}

function neededColumns(trace: Trace, severalRepetitions: boolean): ExtraColumn[] {
  const { kind, direction, status } = trace.commands
  const needs: Record<ExtraColumn, boolean> = {
    device_id: new Set(trace.devices.map(({ name }) => name)).size < trace.devices.length,
    // The verdict reads differently on a CPU.
    device_type: trace.devices.some(({ type }) => type === 'cpu'),
    process: trace.processes.length > 1,
    thread: trace.threads.length > trace.processes.length,
    repetition: severalRepetitions,
    region: trace.regions.length > 0,
    measured: trace.regions.some(({ measured }) => measured),
    direction: direction.some((value, command) => value !== usualDirections[kind[command]]),
    status: status.some((value) => value !== Status.complete),
  }
  return extraColumns.filter((name) => needs[name])
}

/** The measured region if a command is in it, else the innermost. */
function regionOfCommands({ regions, commands }: Trace): Int32Array {
  const regionOf = new Int32Array(regions.length > 0 ? commands.length : 0).fill(none)
  for (const measured of [false, true]) {
    regions.forEach((region, index) => {
      if (region.measured === measured) regionOf.fill(index, region.firstCommand, region.endCommand)
    })
  }
  return regionOf
}

function cellWriters(trace: Trace, repetition: number, out: TextBuffer): Record<ColumnName, CellWriter> {
  const { kind, direction, flags, status, queue, name, bytes, call, waitsEnd } = trace.commands
  const { queues, devices } = trace
  const { given } = trace.raw
  const { event } = trace.waits
  const { thread } = trace.calls
  const regionOf = regionOfCommands(trace)
  const byQueue = (labels: readonly string[]): CellWriter => {
    const encoded = labels.map(encode)
    return (command) => out.bytes(encoded[queue[command]])
  }
  const names: Uint8Array[] = []
  const regionNames = trace.regions.map((region) => encode(region.name))
  const threads = distinct(trace.threads.map((item) => labelOfName('thread', item.name))).map(encode)
  const processes = distinct(trace.processes.map((item) => (item.pid ? `${item.pid}` : item.name)))
  const stamps = stampNames.map((stamp, bit): [string, CellWriter] => {
    const halves = halvesOf(trace.raw[stamp])
    return [stampColumns[bit], (command) => given[command] & (1 << bit) && out.uint64(halves, command)]
  })
  return {
    ...(Object.fromEntries(stamps) as Record<(typeof stampColumns)[number], CellWriter>),
    id: (command) => out.integer(command),
    device: byQueue(queues.map((item) => devices[item.device].name)),
    device_id: byQueue(queues.map((item) => devices[item.device].id)),
    device_type: byQueue(queues.map((item) => devices[item.device].type)),
    queue: byQueue(distinct(queues.map((item) => labelOfName('queue', item.name)))),
    queue_order: byQueue(queues.map((item) => item.order)),
    process: byQueue(queues.map((item) => processes[item.process])),
    thread: (command) => call[command] !== none && out.bytes(threads[thread[call[command]]]),
    repetition: () => out.integer(repetition),
    kind: (command) => out.ascii(trace.has.kinds ? kindNames[kind[command]] : 'unknown'),
    direction: (command) => out.ascii(directionNames[direction[command]]),
    name: (command) => out.bytes((names[name[command]] ??= encode(trace.strings[name[command]]))),
    bytes: (command) => bytes[command] >= 0 && out.integer(bytes[command]),
    status: (command) => (status[command] < 0 ? out.integer(status[command]) : out.ascii(statusNames[status[command]])),
    region: (command) => regionOf[command] >= 0 && out.bytes(regionNames[regionOf[command]]),
    measured: (command) => regionOf[command] >= 0 && out.ascii(`${trace.regions[regionOf[command]].measured}`),
    blocking(command) {
      if (flags[command] & CommandFlag.blocking) out.ascii('true')
      else if (kind[command] === Kind.write || kind[command] === Kind.read || kind[command] === Kind.map) {
        out.ascii('false')
      }
    },
    host_memory(command) {
      if (flags[command] & CommandFlag.pinned) out.ascii('pinned')
      else if (flags[command] & CommandFlag.pageable) out.ascii('pageable')
    },
    waits_on(command) {
      const first = firstOf(waitsEnd, command)
      for (let w = first; w < waitsEnd[command]; w++) {
        if (w > first) out.ascii(' ')
        if (event[w] < 0) out.ascii('u').integer(~event[w])
        else out.integer(event[w])
      }
    },
  }
}

/** One row for each command in the scope, in enqueue order, with the driver's raw values. */
export function* writeCsv(parts: readonly CsvPart[], scope: Scope): Generator<Uint8Array> {
  const needed = new Set<ColumnName>()
  for (const { load } of parts) {
    const trace = load()
    // An empty waits_on would claim that a command waited for nothing.
    const standard = standardColumns.filter((name) => name !== 'waits_on' || trace.has.waitLists)
    for (const name of [...standard, ...neededColumns(trace, parts.length > 1)]) needed.add(name)
  }
  const columns = [...standardColumns, ...extraColumns].filter((name) => needed.has(name))
  const out = new TextBuffer().ascii(`${columns.join(',')}\n`)
  for (const { repetition, load } of parts) {
    const trace = load()
    const byName = cellWriters(trace, repetition, out)
    const writers = columns.map((name) => byName[name])
    const inScope = commandsInScope(trace, scope)
    for (let command = 0; command < inScope.length; command++) {
      if (!inScope[command]) continue
      for (let column = 0; column < writers.length; column++) {
        writers[column](command)
        out.ascii(column < writers.length - 1 ? ',' : '\n')
      }
      if (out.full) yield out.take()
    }
  }
  yield out.take()
}
