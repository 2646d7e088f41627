import { commandsOfScope } from '../../../../core/analysis/figures/scope-commands.ts'
import { halvesOf } from '../../../../core/columns/table.ts'
import type { RunReader } from '../../../../core/run-reader.ts'
import { usualDirections } from '../../../../core/trace/builder.ts'
import { LaunchReader } from '../../../../core/trace/launch-reader.ts'
import type { TraceHeader } from '../../../../core/trace/header.ts'
import { CommandFlag, Kind, Status, kindNames, none, stampNames } from '../../../../core/trace/model.ts'
import { pickRows, waitsOfBlock } from '../../../../core/trace/pick.ts'
import type { Scope } from '../../../../core/trace/scope.ts'
import { innermostRanges } from '../../../../core/trace/regions.ts'
import { scan, type TraceSource } from '../../../../core/trace/source.ts'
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
import { commandsAreMissing, unrecordedEnqueues } from '../../../../core/trace/gaps.ts'
import { commandId } from '../../../../core/trace/command-ids.ts'

export interface CsvPart {
  readonly repetition: number
  /** Called twice, so that only one repetition at a time need be open. */
  readonly open: () => RunReader
}

/** Takes a row of the block. */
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

function neededColumns(source: TraceSource, severalRepetitions: boolean): ExtraColumn[] {
  const { header } = source
  const needs: Record<ExtraColumn, boolean> = {
    device_id: new Set(header.devices.map(({ name }) => name)).size < header.devices.length,
    // The verdict reads differently on a CPU.
    device_type: header.devices.some(({ type }) => type === 'cpu'),
    process: header.processes.length > 1,
    thread: header.threads.length > header.processes.length,
    repetition: severalRepetitions,
    region: header.regions.length > 0,
    measured: header.regions.some(({ measured }) => measured),
    direction: scan(source, 'commands', ['kind', 'direction']).some(({ kind, direction }) =>
      direction.some((value, command) => value !== usualDirections[kind[command]]),
    ),
    status: scan(source, 'commands', ['status']).some(({ status }) =>
      status.some((value) => value !== Status.complete),
    ),
    unrecorded: commandsAreMissing(header),
    global_size: source.lengths.launches > 0,
    local_size: source.lengths.launches > 0,
  }
  return extraColumns.filter((name) => needs[name])
}

/** For each of the commands `[first, end)`: the measured region if it is in it, else the innermost. */
function regionOfCommands(source: TraceSource, first: number, end: number): Int32Array {
  const { regions } = source.header
  const regionOf = innermostRanges(source, first, end)
  for (const measured of [false, true]) {
    regions.forEach(({ firstCommand, endCommand, measured: own, rangeCount }, index) => {
      if (own === measured && rangeCount === undefined && endCommand > first)
        regionOf.fill(index, Math.max(firstCommand - first, 0), endCommand - first)
    })
  }
  return regionOf
}

/** The cells that come from the header, encoded once for all blocks. */
function encodedTexts({ queues, devices, regions, threads, processes }: TraceHeader) {
  const processLabels = distinct(processes.map((item) => (item.pid ? `${item.pid}` : item.name))).map(encode)
  const byDevice = (key: 'name' | 'id' | 'type') => {
    const encoded = devices.map((device) => encode(device[key]))
    return queues.map(({ device }) => encoded[device])
  }
  return {
    ofQueue: {
      device: byDevice('name'),
      deviceId: byDevice('id'),
      deviceType: byDevice('type'),
      name: distinct(queues.map((item) => labelOfName('queue', item.name))).map(encode),
      process: queues.map((item) => processLabels[item.process]),
    },
    regionNames: regions.map((region) => encode(region.name)),
    threads: distinct(threads.map((item) => labelOfName('thread', item.name))).map(encode),
    /** By string; filled as they occur. */
    names: [] as Uint8Array[],
  }
}

function cellWriters(
  source: TraceSource,
  { first, end }: { first: number; end: number },
  { ofQueue, regionNames, threads, names }: ReturnType<typeof encodedTexts>,
  repetition: number,
  out: TextBuffer,
): Record<ColumnName, CellWriter> {
  const { header } = source
  const columns = ['kind', 'direction', 'flags', 'status', 'queue', 'name', 'bytes', 'call'] as const
  const { kind, direction, flags, status, queue, name, bytes, call } = source.load('commands', columns, first, end)
  const raw = source.load('raw', ['given', ...stampNames], first, end)
  const { given } = raw
  const { event, offsets } = waitsOfBlock(source, first, end)
  const { thread } = pickRows(source, 'calls', ['thread'], call)
  const unrecorded = unrecordedEnqueues(header).join(' ')
  const regionOf = regionOfCommands(source, first, end)
  const { detail } = source.load('commands', ['detail'], first, end)
  const launches = new LaunchReader(source)
  const size =
    (text: 'globalText' | 'localText'): CellWriter =>
    (command) =>
      kind[command] === Kind.kernel && detail[command] !== none && out.ascii(launches.sizesAt(detail[command])[text])
  const byQueue =
    (encoded: readonly Uint8Array[]): CellWriter =>
    (command) =>
      out.bytes(encoded[queue[command]])
  const stamps = stampNames.map((stamp, bit): [string, CellWriter] => {
    const halves = halvesOf(raw[stamp])
    return [stampColumns[bit], (command) => given[command] & (1 << bit) && out.uint64(halves, command)]
  })
  return {
    ...(Object.fromEntries(stamps) as Record<(typeof stampColumns)[number], CellWriter>),
    id: (command) => out.integer(commandId(header, first + command)),
    device: byQueue(ofQueue.device),
    device_id: byQueue(ofQueue.deviceId),
    device_type: byQueue(ofQueue.deviceType),
    queue: byQueue(ofQueue.name),
    queue_order: (command) => out.ascii(header.queues[queue[command]].order),
    process: byQueue(ofQueue.process),
    thread: (command) => call[command] !== none && out.bytes(threads[thread[command]]),
    // In every row, so that any part of the file says so.
    unrecorded: () => out.ascii(unrecorded),
    global_size: size('globalText'),
    local_size: size('localText'),
    repetition: () => out.integer(repetition),
    kind: (command) => out.ascii(header.has.kinds ? kindNames[kind[command]] : 'unknown'),
    direction: (command) => out.ascii(directionNames[direction[command]]),
    name: (command) => out.bytes((names[name[command]] ??= encode(header.strings[name[command]]))),
    bytes: (command) => bytes[command] >= 0 && out.integer(bytes[command]),
    status: (command) => (status[command] < 0 ? out.integer(status[command]) : out.ascii(statusNames[status[command]])),
    region: (command) => regionOf[command] >= 0 && out.bytes(regionNames[regionOf[command]]),
    measured: (command) => regionOf[command] >= 0 && out.ascii(`${header.regions[regionOf[command]].measured}`),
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
      for (let w = offsets[command]; w < offsets[command + 1]; w++) {
        if (w > offsets[command]) out.ascii(' ')
        if (event[w] < 0) out.ascii('u').integer(~event[w])
        else out.integer(commandId(header, event[w]))
      }
    },
  }
}

/** One row for each command in the scope, in enqueue order, with the driver's raw values. */
export function* writeCsv(parts: readonly CsvPart[], scope: Scope): Generator<Uint8Array> {
  const needed = new Set<ColumnName>()
  for (const { open } of parts) {
    const { source } = open()
    // An empty waits_on would claim that a command waited for nothing.
    const standard = standardColumns.filter((name) => name !== 'waits_on' || source.header.has.waitLists)
    for (const name of [...standard, ...neededColumns(source, parts.length > 1)]) needed.add(name)
  }
  const columns = [...standardColumns, ...extraColumns].filter((name) => needed.has(name))
  const out = new TextBuffer().ascii(`${columns.join(',')}\n`)
  for (const { repetition, open } of parts) {
    const { source, remember } = open()
    const texts = encodedTexts(source.header)
    const inScope = commandsOfScope(source, scope, remember)
    for (const block of inScope.blocks()) {
      const byName = cellWriters(source, block, texts, repetition, out)
      const writers = columns.map((name) => byName[name])
      for (const command of inScope.rowsIn(block.first)) {
        for (let column = 0; column < writers.length; column++) {
          writers[column](command)
          out.ascii(column < writers.length - 1 ? ',' : '\n')
        }
        if (out.full) yield out.take()
      }
    }
  }
  yield out.take()
}
