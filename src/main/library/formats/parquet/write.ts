import { commandsOfScope } from '../../../../core/analysis/figures/scope-commands.ts'
import { IterationNumbers } from '../../../../core/analysis/phases/loops/numbering.ts'
import { halvesOf } from '../../../../core/columns/table.ts'
import type { RunReader } from '../../../../core/run-reader.ts'
import type { Run } from '../../../../core/run/model.ts'
import { LaunchReader, type WorkSizes } from '../../../../core/trace/launch-reader.ts'
import { Kind, kindNames, none, stampNames, type StampName } from '../../../../core/trace/model.ts'
import { pickRows } from '../../../../core/trace/pick.ts'
import type { Scope } from '../../../../core/trace/scope.ts'
import { version } from '../../../version.ts'
import { writeParquetFile, type Cells, type Entry, type RowGroup } from './container.ts'
import { regionFinder } from './regions.ts'
import { commandId } from '../../../../core/trace/command-ids.ts'
import { workItemsOf } from '../../../../core/trace/launch.ts'

/** Every file has all of them, so that a query works over the files of any runs. docs/formats.md describes them. */
const types = {
  run: 'string',
  run_created: 'string',
  repetition: 'int32',
  id: 'int32',
  host: 'string',
  rank: 'int32',
  device: 'string',
  queue: 'string',
  kind: 'string',
  name: 'string',
  iteration: 'int32',
  region: 'string',
  global_size: 'string',
  local_size: 'string',
  work_items: 'int64',
  bytes: 'int64',
  at_ns: 'int64',
  duration_ns: 'int64',
  queued_ns: 'int64',
  submit_ns: 'int64',
  start_ns: 'int64',
  end_ns: 'int64',
  host_enter_ns: 'int64',
  host_exit_ns: 'int64',
} as const

type Name = keyof typeof types

export interface ParquetPart {
  readonly repetition: number
  readonly open: () => RunReader
}

/** Negative values and NaN are null. */
function wholeNumbers(numbers: Float64Array): Cells {
  const [values, present] = [new BigInt64Array(numbers.length), new Uint8Array(numbers.length)]
  const halves = new Uint32Array(values.buffer)
  let count = 0
  for (let row = 0; row < numbers.length; row++) {
    if (!(numbers[row] >= 0)) continue
    present[row] = 1
    halves[2 * count] = numbers[row]
    halves[2 * count++ + 1] = numbers[row] / 2 ** 32
  }
  return { values: values.subarray(0, count), present }
}

function stamps(column: BigUint64Array, given: Uint8Array, stamp: StampName, rows: Uint32Array): Cells {
  const bit = 1 << stampNames.indexOf(stamp)
  let common = bit
  for (let row = 0; row < given.length; row++) common &= given[row]
  if (common && rows.length === column.length) return { values: column }
  const [values, present] = [new BigInt64Array(rows.length), new Uint8Array(rows.length)]
  const [from, to] = [halvesOf(column), new Uint32Array(values.buffer)]
  let count = 0
  for (let i = 0; i < rows.length; i++) {
    if (!(given[rows[i]] & bit)) continue
    present[i] = 1
    to[2 * count] = from[2 * rows[i]]
    to[2 * count++ + 1] = from[2 * rows[i] + 1]
  }
  return { values: values.subarray(0, count), present }
}

function picked<Values extends Uint8Array | Uint32Array | Int32Array | Float64Array>(
  column: Values,
  rows: Uint32Array,
): Values {
  if (rows.length === column.length) return column
  return column.slice(0, rows.length).map((_, i) => column[rows[i]]) as Values
}

const coded = (entries: readonly Entry[], indices: Uint8Array | Uint32Array): Cells =>
  entries.every((entry) => entry === entries[0]) ? { constant: entries[0] } : { dictionary: entries, indices }

function launchColumns(launches: LaunchReader, kind: Uint8Array, detail: Int32Array) {
  const places = new Map<WorkSizes | null, number>([[null, 0]])
  const indices = new Uint32Array(kind.length)
  for (let row = 0; row < kind.length; row++) {
    if (kind[row] !== Kind.kernel || detail[row] === none) continue
    const sizes = launches.sizesAt(detail[row])
    indices[row] = places.get(sizes) ?? places.set(sizes, places.size).size - 1
  }
  const column = (entryOf: (sizes: WorkSizes) => Entry) =>
    coded(
      [...places.keys()].map((one) => one && entryOf(one)),
      indices,
    )
  return {
    global_size: column(({ globalText }) => globalText),
    local_size: column(({ localText }) => localText || null),
    work_items: column(({ global }) => Math.min(workItemsOf(global), Number.MAX_SAFE_INTEGER)),
  }
}

function* rowGroupsOf(run: Run, { repetition, open }: ParquetPart, scope: Scope): Generator<RowGroup<Name>> {
  const reader = open()
  const { source } = reader
  const { queues, processes, devices, regions, strings, has } = source.header
  const iterations = new IterationNumbers(source, reader.phases().loops)
  const regionOf = regionFinder(source.header)
  const rangeNames = (source.header.regionSets ?? []).map((set) => strings[set.at(-1)!] ?? null)
  const regionNames = [null, ...regions.map(({ name }) => name), ...rangeNames]
  const launches = new LaunchReader(source)
  const ofQueue = {
    host: queues.map(({ process }) => processes[process].host ?? run.machine ?? null),
    rank: queues.map(({ process }) => processes[process].rank ?? null),
    device: queues.map(({ device }) => devices[device].name),
    queue: queues.map(({ name }) => name),
  }
  const processOf = Uint32Array.from(queues, ({ process }) => process)
  const threadOfProcess = new Map(
    source.header.threads.map(({ process }, thread) => [process, thread] as const).reverse(),
  )

  /** What depends on the thread that enqueued each command. */
  function placeColumns(id: Int32Array, queue: Uint32Array, call: Int32Array, regionSet: Uint32Array) {
    if (iterations.isEmpty && regions.length === 0) return { iteration: { constant: null }, region: { constant: null } }
    const { thread } = pickRows(source, 'calls', ['thread'], call)
    const [values, present, region] = [new Int32Array(id.length), new Uint8Array(id.length), new Uint32Array(id.length)]
    let count = 0
    for (let row = 0; row < id.length; row++) {
      const process = processOf[queue[row]]
      const known = call[row] !== none
      const iteration = iterations.of(id[row], known ? thread[row] : source.header.threads.length + process, process)
      if (iteration !== none) present[row] = 1
      if (iteration !== none) values[count++] = iteration
      region[row] =
        regionSet[row] > 0
          ? 1 + regions.length + regionSet[row]
          : regionOf(id[row], known ? thread[row] : (threadOfProcess.get(process) ?? 0)) + 1
    }
    return { iteration: { values: values.subarray(0, count), present }, region: coded(regionNames, region) }
  }

  const inScope = commandsOfScope(source, scope, reader.remember)
  for (const { first, end } of inScope.blocks()) {
    const rows = inScope.rowsIn(first)
    const block = source.load(
      'commands',
      ['kind', 'queue', 'name', 'bytes', 'call', 'detail', 'regionSet', 'startNs', 'endNs'],
      first,
      end,
    )
    const raw = source.load('raw', ['given', 'queued', 'submit', 'start', 'end', 'hostEnter', 'hostExit'], first, end)
    const [kind, queue, startNs] = [picked(block.kind, rows), picked(block.queue, rows), picked(block.startNs, rows)]
    const [id, durationNs] = [new Int32Array(rows.length), new Float64Array(rows.length)]
    for (let i = 0; i < rows.length; i++) {
      id[i] = first + rows[i]
      durationNs[i] = block.endNs[rows[i]] - startNs[i]
    }
    const stamp = (name: Exclude<StampName, 'complete'>) => stamps(raw[name], raw.given, name, rows)
    const columns = {
      run: { constant: run.name },
      run_created: { constant: run.createdAt },
      repetition: { constant: repetition },
      id: { values: source.header.idGaps ? id.map((row) => commandId(source.header, row)) : id },
      host: coded(ofQueue.host, queue),
      rank: coded(ofQueue.rank, queue),
      device: coded(ofQueue.device, queue),
      queue: coded(ofQueue.queue, queue),
      kind: has.kinds ? coded(kindNames, kind) : { constant: 'unknown' },
      name: coded(strings, picked(block.name, rows)),
      ...placeColumns(id, queue, picked(block.call, rows), picked(block.regionSet, rows)),
      ...launchColumns(launches, kind, picked(block.detail, rows)),
      bytes: wholeNumbers(picked(block.bytes, rows)),
      at_ns: wholeNumbers(startNs),
      duration_ns: wholeNumbers(durationNs),
      queued_ns: stamp('queued'),
      submit_ns: stamp('submit'),
      start_ns: stamp('start'),
      end_ns: stamp('end'),
      host_enter_ns: stamp('hostEnter'),
      host_exit_ns: stamp('hostExit'),
    }
    yield { length: rows.length, columns }
  }
}

/** One row for each command in the scope, in enqueue order, and one row group for each block of them. */
export function writeParquet(run: Run, parts: readonly ParquetPart[], scope: Scope): Iterable<Uint8Array> {
  const groups = parts.values().flatMap((part) => rowGroupsOf(run, part, scope))
  return writeParquetFile(types, groups, `queuescope version ${version}`)
}
