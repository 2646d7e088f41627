import { firstAbove } from '../../columns/order.ts'
import type { Excerpt, Position } from '../../trace/ids.ts'
import type { Region } from '../../trace/header.ts'
import { Kind, none, Role, type EventRef, type Trace } from '../../trace/model.ts'
import { tableOf } from '../../trace/replays.ts'
import type { TraceSource } from '../../trace/source.ts'
import { ColumnReader, gather, type Gathered } from './gather.ts'
import { gatherLaunches, type GatheredLaunches } from './launches.ts'
import { Numbering } from './numbering.ts'

/** Rows from outside an excerpt's span, by the run's ids. A command has only the accesses listed, and no wait list. */
export interface OtherRows {
  readonly commands?: ArrayLike<number>
  readonly accesses?: ArrayLike<number>
  readonly calls?: ArrayLike<number>
  readonly userEvents?: ArrayLike<number>
}

type GatheredTable = 'commands' | 'calls' | 'accesses' | 'strides' | 'memories' | 'userEvents' | 'kernels'

/** An excerpt's rows before they were renumbered, from which the next excerpt takes what it can. */
export type GatheredRows = { readonly [Table in GatheredTable]: Gathered<Table> } & {
  readonly launches: GatheredLaunches
}

const targetsMemory = (role: number) => role === Role.free || role === Role.destroyed
export const targetsEvent = (role: number): boolean =>
  role === Role.poll || role === Role.pollFinished || (role >= Role.setUserEvent && role <= Role.callback)

/**
 * The calls and commands between two positions, the `others`, and every row that those refer to, as a trace of its own.
 * Its cost depends on those rows alone. Queues, threads, strings and the rest of the header stay the run's.
 */
export function excerptOf(
  source: TraceSource,
  from: Position,
  to: Position,
  others: OtherRows = {},
  known?: GatheredRows,
): { trace: Excerpt; gathered: GatheredRows } {
  const spanCommands = source.load('commands', ['kind', 'detail', 'waitsEnd', 'accessesEnd'], from.command, to.command)
  const spanCalls = source.load('calls', ['role', 'target'], from.call, to.call)
  const [firstWait, firstAccess] = childRowsBefore(source, from.command)
  const waits = source.load('waits', ['event'], firstWait, spanCommands.waitsEnd.at(-1) ?? firstWait).event

  const commandRows = new Numbering(from.command, to.command)
  const callRows = new Numbering(from.call, to.call)
  const accessRows = new Numbering(firstAccess, spanCommands.accessesEnd.at(-1) ?? firstAccess)
  const [eventRows, memoryRows, kernelRows, launchRows, strideRows] = Array.from({ length: 5 }, () => new Numbering())
  const addEvent = (event: EventRef) => {
    if (event >= 0) commandRows.add(event)
    // A call with no target has `none`, which reads as user event 0.
    else if (~event < source.lengths.userEvents) eventRows.add(~event)
  }
  commandRows.addAll(others.commands ?? [])
  callRows.addAll(others.calls ?? [])
  accessRows.addAll(others.accesses ?? [])
  eventRows.addAll(others.userEvents ?? [])

  // Each table is sealed once all that refer to it have been read.
  for (let w = 0; w < waits.length; w++) addEvent(waits[w])
  const eventLists = eventListsOf(source, spanCalls)
  for (const list of eventLists) list.forEach(addEvent)
  addTargets(spanCalls, commandRows, addEvent, kernelRows, memoryRows)
  addDetails(spanCommands, false, commandRows)
  const commands = gather(source, 'commands', commandRows.seal(), known?.commands)
  addDetails(commands.rows, true, launchRows)
  const launches = gatherLaunches(source, launchRows.seal(), known?.launches)
  for (const place of launches.place) kernelRows.add(launches.words[place])
  for (const place of launches.memoryWords) memoryRows.add(launches.words[place])
  const accesses = gather(source, 'accesses', accessRows.seal(), known?.accesses)
  memoryRows.addAll(accesses.rows.memory)
  strideRows.addAll(accesses.rows.stride)
  const memories = gatherWithRoots(source, memoryRows, known?.memories)
  const userEvents = gather(source, 'userEvents', eventRows.seal(), known?.userEvents)
  const { createdBy, setBy } = userEvents.rows
  for (const calls of [commands.rows.call, memories.rows.createdBy, createdBy, setBy]) callRows.addAll(calls)
  const gathered: GatheredRows = {
    commands,
    accesses,
    memories,
    userEvents,
    launches,
    calls: gather(source, 'calls', callRows.seal(), known?.calls),
    strides: gather(source, 'strides', strideRows.seal(), known?.strides),
    kernels: gather(source, 'kernels', kernelRows.seal(), known?.kernels),
  }
  return { trace: renumbered(source, gathered, waits, firstWait, eventLists), gathered }
}

/** A few rows of a run, by their ids, for describing them. */
export function excerptWith(source: TraceSource, rows: OtherRows): Excerpt {
  const start = { call: 0, command: 0 }
  return excerptOf(source, start, start, rows).trace
}

/** How many rows of `waits` and of `accesses` belong to earlier commands. */
function childRowsBefore(source: TraceSource, command: number): [number, number] {
  if (command === 0) return [0, 0]
  const { waitsEnd, accessesEnd } = source.load('commands', ['waitsEnd', 'accessesEnd'], command - 1, command)
  return [waitsEnd[0], accessesEnd[0]]
}

/** The events of each call that waits for some, in the order of the calls. */
function eventListsOf(source: TraceSource, { role, target }: Pick<Trace['calls'], 'role' | 'target'>): EventRef[][] {
  const reader = new ColumnReader(source, 'eventLists', 'value')
  const lists: EventRef[][] = []
  for (let call = role.indexOf(Role.wait); call !== none; call = role.indexOf(Role.wait, call + 1)) {
    if (target[call] === none) continue
    const list: EventRef[] = []
    for (let i = 1, count = reader.at(target[call]); i <= count; i++) list.push(reader.at(target[call] + i))
    lists.push(list)
  }
  return lists
}

function addTargets(
  { role, target }: Pick<Trace['calls'], 'role' | 'target'>,
  commands: Numbering,
  addEvent: (event: EventRef) => void,
  kernels: Numbering,
  memories: Numbering,
): void {
  for (let call = 0; call < role.length; call++) {
    if (role[call] === Role.enqueue) commands.add(target[call])
    else if (role[call] === Role.setArgument) kernels.add(target[call])
    else if (targetsMemory(role[call])) memories.add(target[call])
    else if (targetsEvent(role[call])) addEvent(target[call])
  }
}

/** A kernel's detail is its launch, and any other command's is a map. */
function addDetails({ kind, detail }: Pick<Trace['commands'], 'kind' | 'detail'>, ofKernels: boolean, rows: Numbering) {
  for (let command = 0; command < kind.length; command++) {
    if ((kind[command] === Kind.kernel) === ofKernels) rows.add(detail[command])
  }
}

function gatherWithRoots(source: TraceSource, named: Numbering, known?: Gathered<'memories'>): Gathered<'memories'> {
  const memories = gather(source, 'memories', named.seal(), known)
  if (memories.rows.root.every((root, row) => root === named.ids[row] || named.rowOf(root) !== none)) return memories
  const withRoots = new Numbering()
  withRoots.addAll(named.ids)
  withRoots.addAll(memories.rows.root)
  return gather(source, 'memories', withRoots.seal(), known)
}

const leftEmpty = {
  raw: tableOf('raw', 0),
  ranges: tableOf('ranges', 0),
  replays: tableOf('replays', 0),
  recorded: tableOf('recorded', 0),
  recordedWaits: tableOf('recordedWaits', 0),
}

function renumbered(
  { header }: TraceSource,
  gathered: GatheredRows,
  waits: Int32Array,
  firstWait: number,
  eventLists: readonly EventRef[][],
): Excerpt {
  const { commands, calls, accesses, memories, userEvents, kernels, strides, launches } = gathered
  const event = new Int32Array(waits.length)
  for (let w = 0; w < waits.length; w++) event[w] = localEvent(gathered, waits[w])!
  const word = launches.words.slice()
  for (const place of launches.place) word[place] = kernels.numbering.rowOf(word[place])
  for (const place of launches.memoryWords) word[place] = memories.numbering.rowOf(word[place])
  const { value, ...targets } = localTargets(gathered, eventLists)
  return {
    ...header,
    regions: regionsAmong(header.regions, commands.numbering.ids),
    commands: { ...commands.rows, ...localCommandColumns(gathered, firstWait, waits.length) },
    ...leftEmpty,
    waits: { event, length: event.length },
    accesses: {
      ...accesses.rows,
      memory: memories.numbering.unsignedRowsOf(accesses.rows.memory),
      stride: strides.rows.length === 0 ? accesses.rows.stride : strides.numbering.rowsOf(accesses.rows.stride),
    },
    strides: strides.rows,
    launches: { word, length: word.length },
    calls: { ...calls.rows, ...targets },
    eventLists: { value, length: value.length },
    memories: {
      ...memories.rows,
      root: memories.numbering.unsignedRowsOf(memories.rows.root),
      createdBy: calls.numbering.rowsOf(memories.rows.createdBy),
    },
    userEvents: {
      ...userEvents.rows,
      createdBy: calls.numbering.rowsOf(userEvents.rows.createdBy),
      setBy: calls.numbering.rowsOf(userEvents.rows.setBy),
    },
    kernels: kernels.rows,
    ids: {
      commands: commands.numbering.ids,
      calls: calls.numbering.ids,
      accesses: accesses.numbering.ids,
      memories: memories.numbering.ids,
      userEvents: userEvents.numbering.ids,
      kernels: kernels.numbering.ids,
    },
  }
}

/** Undefined if the excerpt lacks it. */
function localEvent({ commands, userEvents }: GatheredRows, event: EventRef): EventRef | undefined {
  const row = event >= 0 ? commands.numbering.rowOf(event) : userEvents.numbering.rowOf(~event)
  if (row === none) return undefined
  return event >= 0 ? row : ~row
}

function localCommandColumns({ commands, calls, accesses, launches }: GatheredRows, firstWait: number, waits: number) {
  const { rows, numbering } = commands
  const { kind, length } = rows
  const { firstRow } = numbering
  const endRow = firstRow + numbering.to - numbering.from
  const accessShift = accesses.numbering.firstRow - accesses.numbering.from
  const waitsEnd = new Uint32Array(length).fill(waits, endRow)
  const accessesEnd = new Uint32Array(length)
  const detail = new Int32Array(length).fill(none)
  for (let command = 0; command < length; command++) {
    if (command >= firstRow && command < endRow) {
      waitsEnd[command] = rows.waitsEnd[command] - firstWait
      accessesEnd[command] = rows.accessesEnd[command] + accessShift
    } else accessesEnd[command] = firstAbove(accesses.numbering.ids, rows.accessesEnd[command] - 1)
    if (rows.detail[command] === none) continue
    if (kind[command] === Kind.kernel) detail[command] = launches.place[launches.numbering.rowOf(rows.detail[command])]
    else detail[command] = numbering.rowOf(rows.detail[command])
  }
  return { call: calls.numbering.rowsOf(rows.call), waitsEnd, accessesEnd, detail }
}

/** A call from outside the span keeps its target only if the excerpt happens to hold it. */
function localTargets(gathered: GatheredRows, eventLists: readonly EventRef[][]) {
  const { calls, commands, kernels, memories } = gathered
  const { numbering } = calls
  const role = calls.rows.role.slice()
  const target = calls.rows.target.slice()
  const value: number[] = []
  for (let call = 0, list = 0; call < role.length; call++) {
    if (role[call] === Role.enqueue) target[call] = commands.numbering.rowOf(target[call])
    else if (role[call] === Role.setArgument) target[call] = kernels.numbering.rowOf(target[call])
    else if (targetsMemory(role[call])) target[call] = memories.numbering.rowOf(target[call])
    else if (role[call] === Role.wait && target[call] !== none) {
      const inSpan = numbering.ids[call] >= numbering.from && numbering.ids[call] < numbering.to
      target[call] = inSpan ? value.push(eventLists[list].length) - 1 : none
      if (inSpan) for (const event of eventLists[list++]) value.push(localEvent(gathered, event)!)
    } else if (targetsEvent(role[call])) {
      const event = localEvent(gathered, target[call])
      if (event === undefined && target[call] !== none) role[call] = Role.other
      target[call] = event ?? none
    }
  }
  return { role, target, value: Int32Array.from(value) }
}

function regionsAmong(regions: readonly Region[], commands: Int32Array): Region[] {
  const among: Region[] = []
  for (const region of regions) {
    if (region.endCommand < commands[0] || region.firstCommand > commands[commands.length - 1] + 1) continue
    const firstCommand = firstAbove(commands, region.firstCommand - 1)
    const endCommand = firstAbove(commands, region.endCommand - 1)
    if (firstCommand < endCommand || region.firstCommand === region.endCommand) {
      among.push({ ...region, firstCommand, endCommand })
    }
  }
  return among
}
