import type { Column } from '../../../../core/columns/table.ts'
import { ArgumentTag } from '../../../../core/trace/launch.ts'
import {
  Direction,
  Kind,
  MemoryType,
  Role,
  Status,
  Timing,
  none,
  type TableName,
} from '../../../../core/trace/model.ts'
import { blockRows, columnNames, scan, type ColumnName, type TraceSource } from '../../../../core/trace/source.ts'
import { checkHeaderIndices, damaged } from '../header-schema.ts'

// Analysis trusts a trace's indices and times, so one from a file must keep every promise of trace/model.ts.
// Besides a few blocks, this holds one bit for each word of the launches and the lists of events.

const mostBytes = 2 ** 64
const mostRectangleRows = 2 ** 32

function demand(holds: boolean, what: string): void {
  if (!holds) throw damaged(`${what} is not valid`)
}

function within(what: string, values: ArrayLike<number>, least: number, end: number): void {
  for (let row = 0; row < values.length; row++) demand(values[row] >= least && values[row] < end, what)
}

/** Whole numbers from 0 to `most`, or NaN. */
function amounts(what: string, values: Float64Array, most: number): void {
  for (let row = 0; row < values.length; row++) {
    const value = values[row]
    demand(Number.isNaN(value) || (value >= 0 && value <= most && value === Math.floor(value)), what)
  }
}

const allOf = <Table extends TableName>(source: TraceSource, table: Table) => scan(source, table, columnNames(table))

/** Reads single values of a column, quickly while they lie close together. A row outside the table gives NaN. */
function lookup<Table extends TableName>(source: TraceSource, table: Table, name: ColumnName<Table>) {
  const length = source.lengths[table]
  let values: ArrayLike<number> = []
  let first = 0
  return (row: number): number => {
    if (!(row >= 0 && row < length)) return NaN
    if (row < first || row >= first + values.length) {
      first = row - (row % blockRows)
      values = source.load(table, [name], first, first + blockRows)[name] as Exclude<Column, BigUint64Array>
    }
    return values[row - first]
  }
}

class RowSet {
  readonly #bits: Uint8Array

  constructor(rows: number) {
    this.#bits = new Uint8Array(Math.ceil(rows / 8))
  }

  add(row: number): void {
    this.#bits[row >>> 3] |= 1 << (row & 7)
  }

  has(row: number): boolean {
    return row >= 0 && (this.#bits[row >>> 3] & (1 << (row & 7))) !== 0
  }
}

/** Returns where each launch begins. */
function checkLaunches(source: TraceSource): RowSet {
  const { launches, kernels, memories } = source.lengths
  const word = lookup(source, 'launches', 'word')
  const starts = new RowSet(launches)
  let at = 0
  while (at < launches) {
    starts.add(at)
    const kernel = word(at)
    const dimensions = word(at + 1)
    const argumentCount = word(at + 2)
    demand(kernel < kernels && dimensions <= 3 && argumentCount < launches, 'a kernel launch')
    at += 3 + dimensions * 6
    for (let argument = 0; argument < argumentCount; argument++) {
      const tag = word(at++)
      const number = word(at++)
      demand(tag <= ArgumentTag.value && (tag !== ArgumentTag.memory || number < memories), 'a kernel argument')
      if (tag === ArgumentTag.value) at += Math.ceil(number / 4)
    }
  }
  demand(at === launches, 'a kernel launch')
  return starts
}

function checkReplays(source: TraceSource, launchStarts: RowSet): void {
  const { header, lengths } = source
  const waitedFor = lookup(source, 'recordedWaits', 'place')
  let [wait, lastPlace, access] = [0, none, 0]
  for (const recorded of allOf(source, 'recorded')) {
    const { place, kind, launch, waitsEnd, accessesEnd } = recorded
    within('a kind', kind, 0, Kind.other + 1)
    within('a direction', recorded.direction, 0, Direction.withinDevice + 1)
    within("a command's name", recorded.name, 0, header.strings.length)
    within("a command's call", recorded.call, none, lengths.calls)
    amounts("a command's size", recorded.bytes, mostBytes)
    for (let row = 0; row < recorded.length; row++) {
      demand(place[row] === 0 || (place[row] === lastPlace + 1 && accessesEnd[row] >= access), 'a recorded command')
      ;[lastPlace, access] = [place[row], accessesEnd[row]]
      demand(launch[row] === none || (kind[row] === Kind.kernel && launchStarts.has(launch[row])), 'a recorded launch')
      demand(waitsEnd[row] >= wait, 'a list of sync points')
      for (; wait < waitsEnd[row]; wait++) demand(waitedFor(wait) < place[row], 'a sync point')
    }
  }
  const [placeOf, accessesOf] = [lookup(source, 'recorded', 'place'), lookup(source, 'recorded', 'accessesEnd')]
  const [endOf, callOf] = [lookup(source, 'commands', 'accessesEnd'), lookup(source, 'commands', 'call')]
  let last = none
  for (const { command, firstRecorded, endRecorded, length } of allOf(source, 'replays')) {
    for (let row = 0; row < length; last = command[row++]) {
      const [first, end] = [firstRecorded[row], endRecorded[row]]
      const accesses = (command[row] === 0 ? 0 : -endOf(command[row] - 1)) + endOf(command[row])
      const fits =
        first === end ? accesses === 0 : placeOf(end - 1) === end - 1 - first && accessesOf(end - 1) === accesses
      demand(command[row] > last && callOf(command[row]) >= 0 && end <= lengths.recorded && fits, 'a replay')
    }
  }
}

function checkCommands(source: TraceSource): void {
  const { header, lengths } = source
  demand(lengths.raw === lengths.commands, 'the number of timestamps')
  const launchStarts = checkLaunches(source)
  checkReplays(source, launchStarts)
  const [kindOf, waitedFor] = [lookup(source, 'commands', 'kind'), lookup(source, 'waits', 'event')]
  const [roleOf, targetOf] = [lookup(source, 'calls', 'role'), lookup(source, 'calls', 'target')]
  let [wait, access] = [0, 0]
  for (const commands of allOf(source, 'commands')) {
    const { kind, timing, call, detail, startNs, endNs, waitsEnd, accessesEnd } = commands
    within('a kind', kind, 0, Kind.other + 1)
    within('a direction', commands.direction, 0, Direction.withinDevice + 1)
    within("a command's timing", timing, 0, Object.keys(Timing).length)
    within("a command's status", commands.status, -Infinity, Status.unseen + 1)
    within("a command's queue", commands.queue, 0, header.queues.length)
    within("a command's name", commands.name, 0, header.strings.length)
    within("a command's regions", commands.regionSet, 0, header.regionSets?.length ?? 1)
    amounts("a command's size", commands.bytes, mostBytes)
    for (const times of [commands.queuedNs, commands.submitNs, startNs, endNs]) amounts('a time', times, header.endNs)

    for (let row = 0, command = commands.first; row < commands.length; row++, command++) {
      const untimed = Number.isNaN(startNs[row]) && Number.isNaN(endNs[row])
      demand(timing[row] === Timing.timed ? startNs[row] <= endNs[row] : untimed, "a command's timing")
      demand(accessesEnd[row] >= access && accessesEnd[row] <= lengths.accesses, 'a list of accesses')
      access = accessesEnd[row]
      demand(waitsEnd[row] >= wait && waitsEnd[row] <= lengths.waits, 'a wait list')
      for (; wait < waitsEnd[row]; wait++)
        demand(waitedFor(wait) < command && ~waitedFor(wait) < lengths.userEvents, 'a wait')
      const by = call[row]
      demand(by === none || (roleOf(by) === Role.enqueue && targetOf(by) === command), "a command's call")
      if (detail[row] === none) continue
      if (kind[row] === Kind.kernel) demand(launchStarts.has(detail[row]), "a command's detail")
      else demand(detail[row] < command && kindOf(detail[row]) === Kind.map, "a command's detail")
    }
  }
}

/** Returns where each list begins. */
function checkEventLists(source: TraceSource): RowSet {
  const { eventLists, commands, userEvents } = source.lengths
  const value = lookup(source, 'eventLists', 'value')
  const starts = new RowSet(eventLists)
  for (let at = 0; at < eventLists;) {
    starts.add(at)
    const end = at + 1 + value(at)
    demand(value(at) >= 0 && end <= eventLists, 'a list of events')
    while (++at < end) demand(value(at) < commands && ~value(at) < userEvents, 'a list of events')
  }
  return starts
}

function checkCalls(source: TraceSource): void {
  const { header, lengths } = source
  const listStarts = checkEventLists(source)
  const callOf = lookup(source, 'commands', 'call')
  const isTarget = (call: number, role: number, at: number): boolean => {
    switch (role) {
      case Role.enqueue:
        return callOf(at) === call
      case Role.flush:
      case Role.finish:
        return at >= 0 && at < header.queues.length
      case Role.wait:
        return listStarts.has(at)
      case Role.setArgument:
        return at >= 0 && at < lengths.kernels
      case Role.free:
      case Role.destroyed:
        return at >= 0 && at < lengths.memories
      case Role.build:
        return at >= none && at < (header.builds?.length ?? 0)
      case Role.setUserEvent:
        return at < 0 && ~at < lengths.userEvents
      case Role.poll:
      case Role.pollFinished:
      case Role.setCallback:
      case Role.callback:
        return at < lengths.commands && ~at < lengths.userEvents
      default:
        return true
    }
  }
  for (const calls of allOf(source, 'calls')) {
    const { role, target, status, enterNs, exitNs } = calls
    within("a call's role", role, 0, Object.keys(Role).length)
    within("a call's name", calls.name, 0, header.strings.length)
    within("a call's thread", calls.thread, 0, header.threads.length)
    within("a call's site", calls.site, none, header.sites.length)
    for (const times of [enterNs, exitNs]) amounts("a call's time", times, header.endNs)
    for (let row = 0; row < calls.length; row++) {
      demand(enterNs[row] >= 0 && !(exitNs[row] < enterNs[row]), "a call's time")
      const mayLackTarget = status[row] !== 0 || role[row] === Role.enqueue || !header.has.synchronization
      demand(
        (target[row] === none && mayLackTarget) || isTarget(calls.first + row, role[row], target[row]),
        "a call's target",
      )
    }
  }
}

function checkMemories(source: TraceSource): void {
  const { header, lengths } = source
  const rootOf = lookup(source, 'memories', 'root')
  for (const memories of allOf(source, 'memories')) {
    within('a type of memory', memories.type, 0, Object.keys(MemoryType).length)
    within("a memory's name", memories.name, 0, header.strings.length)
    within("a memory's creation", memories.createdBy, none, lengths.calls)
    for (const calls of [memories.createdInPause, memories.releasedAfter])
      within("a memory's lifetime", calls, 0, lengths.calls + 2)
    memories.root.forEach((root, row) => demand(root === memories.first + row || rootOf(root) === root, 'a sub-buffer'))
    for (const sizes of [memories.offset, memories.size, memories.hostAddress]) amounts('a size', sizes, mostBytes)
  }
  for (const { memory, stride, begin, end, length } of allOf(source, 'accesses')) {
    within("an access's memory", memory, 0, lengths.memories)
    within("an access's rectangle", stride, none, lengths.strides)
    for (const bounds of [begin, end]) amounts("an access's range", bounds, mostBytes)
    for (let row = 0; row < length; row++) demand(begin[row] <= end[row], "an access's range")
  }
  for (const { rowBytes, rows, slices, rowPitch, slicePitch, length } of allOf(source, 'strides')) {
    for (const sizes of [rowBytes, rows, slices, rowPitch, slicePitch]) amounts('a rectangle', sizes, mostBytes)
    for (let row = 0; row < length; row++) {
      demand(Math.max(rows[row], 1) * Math.max(slices[row], 1) <= mostRectangleRows, 'a rectangle')
    }
  }
}

function checkRanges(source: TraceSource): void {
  const { header, lengths } = source
  for (const set of header.regionSets ?? [])
    demand(
      set.every((name) => name < header.strings.length),
      'a set of regions',
    )
  for (const { name, thread, mark, startNs, endNs, firstCommand, endCommand, length } of allOf(source, 'ranges')) {
    within("a range's name", name, 0, header.strings.length)
    within("a range's thread", thread, 0, header.threads.length)
    for (const times of [startNs, endNs]) amounts('a time', times, header.endNs)
    for (let row = 0; row < length; row++) {
      const inOrder = startNs[row] >= 0 && !(endNs[row] < startNs[row]) && firstCommand[row] <= endCommand[row]
      demand(inOrder && mark[row] <= 1 && endCommand[row] <= lengths.commands, 'a range')
    }
  }
}

export function checkTrace(source: TraceSource): void {
  const { header, lengths } = source
  checkHeaderIndices(header)
  for (const { stack = [], frame = none } of header.sites) {
    demand(Math.max(frame, ...stack) < (header.frames?.length ?? 0), 'a call stack')
  }
  for (const region of header.regions) {
    demand(region.endCommand <= lengths.commands && region.startNs >= 0 && region.endNs <= header.endNs, 'a region')
  }
  for (const { process, nextCommand, nextCall, startNs, endNs } of header.pauses ?? []) {
    const inTables = process < header.processes.length && nextCommand <= lengths.commands && nextCall <= lengths.calls
    demand(inTables && startNs <= endNs, 'a pause')
  }
  for (const { call, release = 0 } of header.lateUses ?? [])
    demand(Math.max(call, release) < lengths.calls, 'a use after a release')
  for (const { signature } of allOf(source, 'kernels'))
    within("a kernel's signature", signature, 0, header.signatures.length)
  for (const { createdBy, setBy } of allOf(source, 'userEvents')) {
    within("a user event's creation", createdBy, none, lengths.calls)
    within("a user event's setter", setBy, none, lengths.calls)
  }
  checkMemories(source)
  checkRanges(source)
  checkCommands(source)
  checkCalls(source)
}
