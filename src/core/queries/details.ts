import { rowsOf } from '../columns/table.ts'
import { nameCommand } from '../trace/describe.ts'
import type { RunDetails } from '../run/model.ts'
import { readLaunch, type Launch, type LaunchArgument } from '../trace/launch.ts'
import {
  Access,
  CommandFlag,
  type commandSchema,
  Kind,
  MemoryType,
  none,
  stampNames,
  type EventRef,
  type Parameter,
  type StampName,
  type Trace,
} from '../trace/model.ts'
import { deviceLabel, memoryName, siteName } from '../trace/names.ts'
import { formatBytes } from '../units.ts'
import { valueText } from './argument-value.ts'
import { commandRows, type CommandRow } from './command-table.ts'
import { childRows, valueAt } from './pick.ts'
import { callSource, kernelSource, type Excerpt } from './source-excerpt.ts'

/** A wait list, or the users of a buffer, can run to millions. */
export const maxListed = 12

/** In words: more than any driver allows a kernel's arguments. */
const longestLaunch = 1 << 16

export interface Link {
  /** Null for a user event. */
  readonly command: number | null
  readonly name: string
  readonly note?: string
}

/** The first few of `count`. */
export interface Links {
  readonly count: number
  readonly links: readonly Link[]
}

export interface Stage {
  readonly name: 'queued' | 'submitted' | 'running'
  /** NaN when a stamp is missing, and negative when the driver's stamps are out of order. */
  readonly ns: number
}

export interface MemoryUse {
  readonly name: string
  readonly host: boolean
  readonly mode: string
  /** Within the named memory, or addresses of the host's. Null for a kernel, whose range is unknown. */
  readonly range: readonly [begin: number, end: number] | null
  readonly size: number
}

export interface CommandDetails extends CommandRow {
  readonly device: string
  readonly queueOrder: string
  /** OpenCL's execution status. */
  readonly status: number
  readonly traits: readonly ('blocking' | 'pinned' | 'pageable')[]
  readonly stages: readonly Stage[]
  /** The values that were given, digit for digit. */
  readonly stamps: readonly { readonly name: StampName; readonly value: string }[]
  readonly call: {
    readonly name: string
    readonly thread: string
    readonly enterNs: number
    /** NaN if it never returned. */
    readonly durationNs: number
    readonly site: string | null
  } | null
  readonly launch:
    | (Pick<Launch, 'offset' | 'global' | 'local'> & {
        readonly arguments: readonly { readonly name: string; readonly type: string; readonly value: string }[]
      })
    | null
  readonly memory: readonly MemoryUse[]
  readonly waits: Links
  readonly sources: readonly Excerpt[]
}

export function eventLink(trace: Trace, event: EventRef): Link {
  return event < 0
    ? { command: null, name: `user event ${~event}` }
    : { command: event, name: nameCommand(trace, event) }
}

/** All that is known of a command without analysing the run. */
export function commandDetails(trace: Trace, command: number, sources?: RunDetails['sources']): CommandDetails {
  const { commands, raw } = trace
  const own = (name: keyof typeof commandSchema) => valueAt(commands, name, command)
  const [row] = commandRows(trace, [command])
  const queue = trace.queues[own('queue')]
  const call = own('call')
  const site = call === none ? undefined : trace.sites[valueAt(trace.calls, 'site', call)]
  const isKernel = row.kind === Kind.kernel
  const waits = rowsOf(trace.waits, 'event', ...childRows(commands, 'waitsEnd', command))
  return {
    ...row,
    device: deviceLabel(trace, queue.device),
    queueOrder: queue.order,
    status: own('status'),
    traits: (['blocking', 'pinned', 'pageable'] as const).filter((trait) => own('flags') & CommandFlag[trait]),
    stages: [
      { name: 'queued', ns: own('submitNs') - own('queuedNs') },
      { name: 'submitted', ns: row.startNs - own('submitNs') },
      { name: 'running', ns: row.durationNs },
    ],
    stamps: stampNames
      .filter((_, bit) => valueAt(raw, 'given', command) & (1 << bit))
      .map((name) => ({ name, value: String(rowsOf(raw, name, command, command + 1)[0]) })),
    call: call === none ? null : describeEnqueue(trace, call),
    launch: isKernel && own('detail') !== none ? describeLaunch(trace, own('detail')) : null,
    memory: memoryUses(trace, command),
    waits: { count: waits.length, links: Array.from(waits.subarray(0, maxListed), (event) => eventLink(trace, event)) },
    sources: [site && callSource(sources, site), isKernel && kernelSource(sources, row.name)].filter(
      (found) => !!found,
    ),
  }
}

function describeEnqueue(trace: Trace, call: number): CommandDetails['call'] {
  const [name, thread, enterNs, exitNs] = (['name', 'thread', 'enterNs', 'exitNs'] as const).map((column) =>
    valueAt(trace.calls, column, call),
  )
  return {
    name: trace.strings[name],
    thread: trace.threads[thread].name,
    enterNs,
    durationNs: exitNs - enterNs,
    site: siteName(trace, call),
  }
}

function describeLaunch(trace: Trace, detail: number): CommandDetails['launch'] {
  const word = rowsOf(trace.launches, 'word', detail, detail + longestLaunch)
  const near = { launches: { word, length: word.length }, kernels: trace.kernels, signatures: trace.signatures }
  const { offset, global, local, signature, arguments: given } = readLaunch(near, 0)
  const described = given.map((argument, index) => {
    const parameter: Parameter | undefined = signature.parameters[index]
    const type = parameter?.type ?? ''
    const space = parameter && parameter.space !== 'private' && type.endsWith('*') ? `${parameter.space} ` : ''
    return {
      name: parameter?.name || `argument ${index}`,
      type: space + type,
      value: argumentText(trace, argument, type),
    }
  })
  return { offset, global, local, arguments: described }
}

function argumentText(trace: Trace, argument: LaunchArgument, type: string): string {
  switch (argument.type) {
    case 'unset':
      return 'not set'
    case 'local':
      return `${formatBytes(argument.size)} of local memory`
    case 'value':
      return valueText(type, argument.bytes)
    case 'memory':
      return `${memoryName(trace, argument.memory)} (${formatBytes(valueAt(trace.memories, 'size', argument.memory))})`
  }
}

function modeText(mode: number): string {
  const verb = mode & Access.unmap ? 'unmaps' : mode & Access.map ? 'maps' : null
  if (verb) return `${verb} for ${mode & Access.write ? 'writing' : 'reading'}`
  const writing = mode & Access.guessed ? 'may write' : 'writes'
  return [mode & Access.read && 'reads', mode & Access.write && writing].filter(Boolean).join(', ') || 'uses'
}

function memoryUses(trace: Trace, command: number): MemoryUse[] {
  const [from, to] = childRows(trace.commands, 'accessesEnd', command)
  const [mode, memory, begin, end] = (['mode', 'memory', 'begin', 'end'] as const).map((name) =>
    rowsOf(trace.accesses, name, from, to),
  )
  return Array.from(memory, (used, access) => {
    const offset = valueAt(trace.memories, 'offset', used)
    return {
      name: memoryName(trace, used),
      host: trace.memories.type[used] === MemoryType.host,
      mode: modeText(mode[access]),
      range: mode[access] & Access.somewhere ? null : [begin[access] - offset, end[access] - offset],
      size: end[access] - begin[access],
    }
  })
}
