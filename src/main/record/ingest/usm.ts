import type { TraceBuilder } from '../../../core/trace/builder.ts'
import { Access, Direction, Kind, MemoryType, Role, UsmKind, isUsm, none } from '../../../core/trace/model.ts'
import { MigrationFlag } from '../opencl/constants.ts'
import type { HostCall } from './calls.ts'
import type { Enqueue } from './enqueues.ts'
import type { Memories } from './memories.ts'

// `cl_intel_unified_shared_memory`. An allocation is SVM with a `UsmKind` among its flags.

/** Of an allocation's users on one out-of-order queue, at least this many of the latest are remembered. */
const mostUsers = 256

/** The commands that `clMemBlockingFreeINTEL` would wait for. */
export class UsmUsers {
  readonly #builder: TraceBuilder
  /** By live allocation, then by queue. */
  readonly #users = new Map<number, Map<number, number[]>>()

  constructor(builder: TraceBuilder) {
    this.#builder = builder
  }

  get hasAllocations(): boolean {
    return this.#users.size > 0
  }

  allocated(memory: number): void {
    this.#users.set(memory, new Map())
  }

  used(memory: number, queue: number, command: number): void {
    const byQueue = this.#users.get(memory)
    const commands = byQueue?.get(queue)
    if (!commands) byQueue?.set(queue, [command])
    else if (this.#builder.queues[queue].order === 'in-order') commands[0] = command
    else if (commands.at(-1) !== command && commands.push(command) === 2 * mostUsers) commands.splice(0, mostUsers)
  }

  /** Gives its users that no `clFinish` has waited for. `finishedBefore` is by queue. */
  freed(memory: number, finishedBefore: readonly number[]): number[] {
    const commands = [...(this.#users.get(memory) ?? [])].flatMap(([queue, users]) =>
      users.filter((command) => command >= (finishedBefore[queue] ?? 0)),
    )
    this.#users.delete(memory)
    return commands
  }
}

/** The USM allocations that a kernel argument's value points into, as SYCL's captured structures do. */
export function allocationsIn(value: readonly number[], memories: Memories): number[] | undefined {
  let found: number[] | undefined
  for (let half = 0; half + 1 < value.length; half += 2) {
    const memory = memories.svmAt(value[half] + (value[half + 1] & 0x1fffff) * 2 ** 32)?.memory
    if (memory !== undefined && isUsm(memories.flagsOf(memory))) (found ??= []).push(memory)
  }
  return found
}

const allocate = (flags: number): HostCall => ({
  role: Role.create,
  apply(record, { memories, usmUsers }, createdBy, hostAddress) {
    const creation = { type: MemoryType.svm, flags, size: record.next(), createdBy, hostAddress }
    if (hostAddress !== 0) usmUsers.allocated(memories.create(0, creation))
  },
})

const free = (blocking: boolean): HostCall => ({
  role: Role.free,
  apply(record, { builder, events, memories, usmUsers }, call) {
    const memory = memories.freeSvm(record.next())
    const users = usmUsers.freed(memory, events.finishedBefore)
    const waits = blocking && users.length > 0
    if (call === none || (memory !== none && !waits)) return memory
    const { calls, eventLists } = builder.tables
    calls.columns.role[calls.edit(call)] = waits ? Role.wait : Role.other
    if (!waits) return none
    const list = eventLists.add(users.length + 1)
    eventLists.columns.value.set([users.length, ...users], eventLists.at(list))
    return list
  },
})

export const usmCalls = {
  clHostMemAllocINTEL: allocate(UsmKind.host),
  clDeviceMemAllocINTEL: allocate(UsmKind.device),
  clSharedMemAllocINTEL: allocate(UsmKind.shared),
  clMemFreeINTEL: free(false),
  clMemBlockingFreeINTEL: free(true),
}

/** A migration is a hint, which may run beside any use of the memory unless it gives up the contents. */
export const usmMigration: Enqueue = {
  kind: Kind.migrate,
  describe(record, { builder, transfers }) {
    const [address, size, flags] = record.triple()
    const discards = flags & MigrationFlag.contentUndefined
    const { columns, last: at } = builder.tables.commands
    transfers.address(discards ? Access.write : 0, address, size)
    transfers.bytes = discards ? 0 : size
    if (flags & MigrationFlag.toHost) columns.direction[at] = Direction.fromDevice
  },
}

export const usmAdvice: Enqueue = {
  kind: Kind.other,
  describe: (record, { transfers }) => void transfers.address(0, record.next(), record.next()),
}
