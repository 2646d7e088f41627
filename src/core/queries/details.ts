import type { RunDetails } from '../run/model.ts'
import { readLaunchWords, type Launch, type LaunchArgument } from '../trace/launch.ts'
import type { Parameter } from '../trace/header.ts'
import {
  Access,
  CommandFlag,
  type commandSchema,
  isTransfer,
  Kind,
  kindNames,
  MemoryType,
  none,
  stampNames,
  type EventRef,
  type StampName,
} from '../trace/model.ts'
import { deviceLabel } from '../trace/names.ts'
import { childRows, valueAt } from '../trace/pick.ts'
import { contentsOf, replayOf } from '../trace/replays.ts'
import type { TraceSource } from '../trace/source.ts'
import { commandTitle, memoryTitle, siteTitle } from '../trace/titles.ts'
import { formatBytes, formatCount } from '../units.ts'
import { valueText } from './argument-value.ts'
import { commandRows, type CommandRow } from './command-table.ts'
import { callStack, type StackFrame } from './call-stack.ts'
import { callSource, kernelSource, type Excerpt } from './source-excerpt.ts'
import { commandId } from '../trace/command-ids.ts'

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
export interface LinkList {
  readonly count: number
  readonly links: readonly Link[]
}

export interface LifeStep {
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

export interface RecordedCommand extends Pick<CommandRow, 'name' | 'kind' | 'direction'> {
  /** Its bytes or its work-items, in words. */
  readonly size: string
  /** Its sync points, as places in the buffer. */
  readonly waits: readonly number[]
  readonly memory: readonly string[]
  readonly site: string | null
}

/** What a replay of a command buffer runs. `commands` are the first of `count`. */
export interface ReplayDetails {
  readonly count: number
  readonly commands: readonly RecordedCommand[]
  readonly inOrder: boolean
  readonly mixed: boolean
  readonly startsAtMarker: boolean
}

export interface CallFacts {
  readonly name: string
  readonly thread: string
  readonly enterNs: number
  /** NaN if it never returned. */
  readonly durationNs: number
  readonly site: string | null
}

export interface CommandDetails extends CommandRow {
  readonly device: string
  readonly queueOrder: string
  /** OpenCL's execution status. */
  readonly status: number
  readonly traits: readonly ('blocking' | 'pinned' | 'pageable')[]
  readonly stages: readonly LifeStep[]
  /** The values that were given, digit for digit. */
  readonly stamps: readonly { readonly name: StampName; readonly value: string }[]
  readonly call: CallFacts | null
  readonly launch:
    | (Pick<Launch, 'offset' | 'global' | 'local'> & {
        readonly arguments: readonly { readonly name: string; readonly type: string; readonly value: string }[]
      })
    | null
  /** Empty for a replay, whose commands each have their own. */
  readonly memory: readonly MemoryUse[]
  readonly replay: ReplayDetails | null
  readonly waits: LinkList
  /** Of the call that enqueued it, innermost first. Empty if none was recorded. */
  readonly stack: readonly StackFrame[]
  readonly sources: readonly Excerpt[]
}

export const userEventLink = (event: EventRef): Link => ({ command: null, name: `user event ${~event}` })

export function eventLink(source: TraceSource, event: EventRef): Link {
  if (event < 0) return userEventLink(event)
  const { kind, name } = source.load('commands', ['kind', 'name'], event, event + 1)
  return {
    command: event,
    name: commandTitle(kind[0], source.header.strings[name[0]], commandId(source.header, event)),
  }
}

export function describeMemory(source: TraceSource, memory: number) {
  const columns = ['name', 'type', 'flags', 'root', 'offset', 'size'] as const
  const { name, type, flags, root, offset, size } = source.load('memories', columns, memory, memory + 1)
  const ownerType = root[0] === memory ? null : valueAt(source, 'memories', 'type', root[0])
  const title = memoryTitle(source.header.strings[name[0]], type[0], flags[0], ownerType, memory)
  return { name: title, host: type[0] === MemoryType.host, offset: offset[0], size: size[0] }
}

/** All that is known of a command without analysing the run. */
export function commandDetails(source: TraceSource, command: number, sources?: RunDetails['sources']): CommandDetails {
  const { header } = source
  const own = (name: keyof typeof commandSchema) => valueAt(source, 'commands', name, command)
  const [row] = commandRows(source, [command])
  const queue = header.queues[own('queue')]
  const call = own('call')
  const site = call === none ? undefined : header.sites[valueAt(source, 'calls', 'site', call)]
  const isKernel = row.kind === Kind.kernel
  const replay = replayOf(source, command)
  const waits = source.load('waits', ['event'], ...childRows(source, 'waitsEnd', command)).event
  const raw = source.load('raw', ['given', ...stampNames], command, command + 1)
  return {
    ...row,
    device: deviceLabel(header, queue.device),
    queueOrder: queue.order,
    status: own('status'),
    traits: (['blocking', 'pinned', 'pageable'] as const).filter((trait) => own('flags') & CommandFlag[trait]),
    stages: [
      { name: 'queued', ns: own('submitNs') - own('queuedNs') },
      { name: 'submitted', ns: row.startNs - own('submitNs') },
      { name: 'running', ns: row.durationNs },
    ],
    stamps: stampNames
      .filter((_, bit) => raw.given[0] & (1 << bit))
      .map((name) => ({ name, value: String(raw[name][0]) })),
    call: call === none ? null : describeCall(source, call),
    launch: isKernel && own('detail') !== none ? describeLaunch(source, own('detail')) : null,
    memory: replay === none ? memoryUses(source, command) : [],
    replay: replay === none ? null : describeReplay(source, replay, queue.order === 'in-order'),
    waits: {
      count: waits.length,
      links: Array.from(waits.subarray(0, maxListed), (event) => eventLink(source, event)),
    },
    stack: callStack(header, site),
    sources: [site && callSource(sources, site), isKernel && kernelSource(sources, row.name)].filter(
      (found) => !!found,
    ),
  }
}

const mostRecordedListed = 500

function describeReplay(source: TraceSource, replay: number, inOrder: boolean): ReplayDetails {
  const contents = contentsOf(source, replay)
  const { kind, length: count } = contents.load('commands', ['kind'], 0, contents.lengths.commands)
  return {
    count,
    commands: Array.from(kind.subarray(0, mostRecordedListed), (_, place) => describeRecorded(contents, place)),
    inOrder,
    mixed: kind.includes(Kind.kernel) && kind.some(isTransfer),
    startsAtMarker: valueAt(source, 'replays', 'startsAtMarker', replay) === 1,
  }
}

function describeRecorded(contents: TraceSource, place: number): RecordedCommand {
  const { name, kind, direction, bytes, launch, memory, call } = commandDetails(contents, place)
  const items = launch && `${launch.global.map(formatCount).join(' × ')} work-items`
  return {
    name: kind === Kind.kernel ? name : kindNames[kind],
    kind,
    direction,
    size: items ?? (bytes >= 0 ? formatBytes(bytes) : ''),
    waits: Array.from(contents.load('waits', ['event'], ...childRows(contents, 'waitsEnd', place)).event),
    memory: memory.map((use) => `${use.mode} ${use.name}`),
    site: call?.site ?? null,
  }
}

export function describeCall(source: TraceSource, call: number): CallFacts {
  const { header } = source
  const [name, thread, enterNs, exitNs, site] = (['name', 'thread', 'enterNs', 'exitNs', 'site'] as const).map(
    (column) => valueAt(source, 'calls', column, call),
  )
  return {
    name: header.strings[name],
    thread: header.threads[thread].name,
    enterNs,
    durationNs: exitNs - enterNs,
    site: siteTitle(header.sites[site]),
  }
}

function describeLaunch(source: TraceSource, detail: number): CommandDetails['launch'] {
  const { word } = source.load('launches', ['word'], detail, detail + longestLaunch)
  const { kernel, offset, global, local, arguments: given } = readLaunchWords(word, 0)
  const signature = source.header.signatures[valueAt(source, 'kernels', 'signature', kernel)]
  const described = given.map((argument, index) => {
    const parameter: Parameter | undefined = signature.parameters[index]
    const type = parameter?.type ?? ''
    const space = parameter && parameter.space !== 'private' && type.endsWith('*') ? `${parameter.space} ` : ''
    return {
      name: parameter?.name || `argument ${index}`,
      type: space + type,
      value: argumentText(source, argument, type),
    }
  })
  return { offset, global, local, arguments: described }
}

function argumentText(source: TraceSource, argument: LaunchArgument, type: string): string {
  switch (argument.type) {
    case 'unset':
      return 'not set'
    case 'local':
      return `${formatBytes(argument.size)} of local memory`
    case 'value':
      return valueText(type, argument.bytes)
    case 'memory': {
      const { name, size } = describeMemory(source, argument.memory)
      return `${name} (${formatBytes(size)})`
    }
  }
}

function modeText(mode: number): string {
  const verb = mode & Access.unmap ? 'unmaps' : mode & Access.map ? 'maps' : null
  if (verb) return `${verb} for ${mode & Access.write ? 'writing' : 'reading'}`
  const writing = mode & Access.guessed ? 'may write' : 'writes'
  return [mode & Access.read && 'reads', mode & Access.write && writing].filter(Boolean).join(', ') || 'uses'
}

function memoryUses(source: TraceSource, command: number): MemoryUse[] {
  const rows = childRows(source, 'accessesEnd', command)
  const { mode, memory, begin, end } = source.load('accesses', ['mode', 'memory', 'begin', 'end'], ...rows)
  return Array.from(memory, (used, access) => {
    const { name, host, offset } = describeMemory(source, used)
    return {
      name,
      host,
      mode: modeText(mode[access]),
      range: mode[access] & Access.somewhere ? null : [begin[access] - offset, end[access] - offset],
      size: end[access] - begin[access],
    }
  })
}
