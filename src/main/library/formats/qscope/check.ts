import { ArgumentTag } from '../../../../core/trace/launch.ts'
import { Direction, Kind, MemoryType, Role, Status, Timing, none, type Trace } from '../../../../core/trace/model.ts'
import { checkHeaderIndices, damaged } from '../header-schema.ts'

// Analysis trusts a trace's indices and times, so one from a file must keep every promise of trace/model.ts.

const mostBytes = 2 ** 64
const mostRectangleRows = 2 ** 32

type Numbers = ArrayLike<number>

function demand(holds: boolean, what: string): void {
  if (!holds) throw damaged(`${what} is not valid`)
}

function within(what: string, values: Numbers, least: number, end: number): void {
  for (let row = 0; row < values.length; row++) demand(values[row] >= least && values[row] < end, what)
}

/** Whole numbers from 0 to `most`, or NaN. */
function amounts(what: string, values: Float64Array, most: number): void {
  for (let row = 0; row < values.length; row++) {
    const value = values[row]
    demand(Number.isNaN(value) || (value >= 0 && value <= most && value === Math.floor(value)), what)
  }
}

/** Where each row's part of a child table ends. */
function partition(what: string, ends: Uint32Array, total: number): void {
  for (let row = 1; row < ends.length; row++) demand(ends[row] >= ends[row - 1], what)
  demand((ends.at(-1) ?? 0) <= total, what)
}

/** Marks where each launch begins. */
function checkLaunches({ launches, kernels, memories }: Trace): Uint8Array {
  const { word, length } = launches
  const starts = new Uint8Array(length)
  let at = 0
  while (at < length) {
    starts[at] = 1
    const dimensions = word[at + 1]
    const argumentCount = word[at + 2]
    demand(word[at] < kernels.length && dimensions <= 3 && argumentCount < length, 'a kernel launch')
    at += 3 + dimensions * 6
    for (let argument = 0; argument < argumentCount; argument++) {
      const tag = word[at++]
      const number = word[at++]
      demand(tag <= ArgumentTag.value && (tag !== ArgumentTag.memory || number < memories.length), 'a kernel argument')
      if (tag === ArgumentTag.value) at += Math.ceil(number / 4)
    }
  }
  demand(at === length, 'a kernel launch')
  return starts
}

function checkCommands(trace: Trace): void {
  const { commands, raw, calls, waits, accesses, userEvents } = trace
  const { kind, timing, call, detail, startNs, endNs, waitsEnd } = commands
  demand(raw.length === commands.length, 'the number of timestamps')
  within('a kind', kind, 0, Kind.other + 1)
  within('a direction', commands.direction, 0, Direction.withinDevice + 1)
  within("a command's timing", timing, 0, Object.keys(Timing).length)
  within("a command's status", commands.status, -Infinity, Status.unseen + 1)
  within("a command's queue", commands.queue, 0, trace.queues.length)
  within("a command's name", commands.name, 0, trace.strings.length)
  within("a command's call", call, none, calls.length)
  amounts("a command's size", commands.bytes, mostBytes)
  for (const times of [commands.queuedNs, commands.submitNs, startNs, endNs]) amounts('a time', times, trace.endNs)
  partition('a wait list', waitsEnd, waits.length)
  partition('a list of accesses', commands.accessesEnd, accesses.length)

  const launchStarts = checkLaunches(trace)
  for (let command = 0, w = 0; command < commands.length; command++) {
    const untimed = Number.isNaN(startNs[command]) && Number.isNaN(endNs[command])
    demand(timing[command] === Timing.timed ? startNs[command] <= endNs[command] : untimed, "a command's timing")
    for (; w < waitsEnd[command]; w++) demand(waits.event[w] < command && ~waits.event[w] < userEvents.length, 'a wait')
    const by = call[command]
    demand(by === none || (calls.role[by] === Role.enqueue && calls.target[by] === command), "a command's call")
    if (detail[command] === none) continue
    const namesMap = detail[command] < command && kind[detail[command]] === Kind.map
    demand(kind[command] === Kind.kernel ? launchStarts[detail[command]] === 1 : namesMap, "a command's detail")
  }
}

/** Marks where each list begins. */
function checkEventLists({ eventLists, commands, userEvents }: Trace): Uint8Array {
  const { value, length } = eventLists
  const starts = new Uint8Array(length)
  for (let at = 0; at < length;) {
    starts[at] = 1
    const end = at + 1 + value[at]
    demand(value[at] >= 0 && end <= length, 'a list of events')
    while (++at < end) demand(value[at] < commands.length && ~value[at] < userEvents.length, 'a list of events')
  }
  return starts
}

function checkCalls(trace: Trace): void {
  const { calls, commands, userEvents } = trace
  const { role, target, status, thread, enterNs, exitNs } = calls
  within("a call's role", role, 0, Object.keys(Role).length)
  within("a call's name", calls.name, 0, trace.strings.length)
  within("a call's thread", thread, 0, trace.threads.length)
  within("a call's site", calls.site, none, trace.sites.length)
  for (const times of [enterNs, exitNs]) amounts("a call's time", times, trace.endNs)

  const listStarts = checkEventLists(trace)
  const isTarget = (call: number, at: number): boolean => {
    switch (role[call]) {
      case Role.enqueue:
        return commands.call[at] === call
      case Role.flush:
      case Role.finish:
        return at >= 0 && at < trace.queues.length
      case Role.wait:
        return listStarts[at] === 1
      case Role.setArgument:
        return at >= 0 && at < trace.kernels.length
      case Role.free:
      case Role.destroyed:
        return at >= 0 && at < trace.memories.length
      case Role.setUserEvent:
        return at < 0 && ~at < userEvents.length
      case Role.poll:
      case Role.pollFinished:
      case Role.setCallback:
      case Role.callback:
        return at < commands.length && ~at < userEvents.length
      default:
        return true
    }
  }
  for (let call = 0; call < calls.length; call++) {
    demand(enterNs[call] >= 0 && !(exitNs[call] < enterNs[call]), "a call's time")
    const mayLackTarget = status[call] !== 0 || role[call] === Role.enqueue || !trace.has.synchronization
    demand((target[call] === none && mayLackTarget) || isTarget(call, target[call]), "a call's target")
  }
}

function checkMemories({ memories, accesses, strides, calls, strings }: Trace): void {
  const { root } = memories
  within('a type of memory', memories.type, 0, Object.keys(MemoryType).length)
  within("a memory's name", memories.name, 0, strings.length)
  within("a memory's creation", memories.createdBy, none, calls.length)
  for (let memory = 0; memory < memories.length; memory++) demand(root[root[memory]] === root[memory], 'a sub-buffer')
  within('a sub-buffer', root, 0, memories.length)
  for (const sizes of [memories.offset, memories.size, memories.hostAddress]) amounts('a size', sizes, mostBytes)
  within("an access's memory", accesses.memory, 0, memories.length)
  within("an access's rectangle", accesses.stride, none, strides.length)
  for (const bounds of [accesses.begin, accesses.end]) amounts("an access's range", bounds, mostBytes)
  for (let row = 0; row < accesses.length; row++) demand(accesses.begin[row] <= accesses.end[row], "an access's range")
  for (const sizes of [strides.rowBytes, strides.rows, strides.slices, strides.rowPitch, strides.slicePitch]) {
    amounts('a rectangle', sizes, mostBytes)
  }
  for (let row = 0; row < strides.length; row++) {
    demand(Math.max(strides.rows[row], 1) * Math.max(strides.slices[row], 1) <= mostRectangleRows, 'a rectangle')
  }
}

export function checkTrace(trace: Trace): void {
  const { regions, commands, calls, userEvents } = trace
  checkHeaderIndices(trace)
  for (const region of regions) {
    demand(region.endCommand <= commands.length && region.startNs >= 0 && region.endNs <= trace.endNs, 'a region')
  }
  within("a kernel's signature", trace.kernels.signature, 0, trace.signatures.length)
  within("a user event's creation", userEvents.createdBy, none, calls.length)
  within("a user event's setter", userEvents.setBy, none, calls.length)
  checkMemories(trace)
  checkCommands(trace)
  checkCalls(trace)
}
