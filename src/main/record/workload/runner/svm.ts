import { formatBytes } from '../../../../core/units.ts'
import { MemoryFlag } from '../../opencl/constants.ts'
import { RecordType } from '../../stream/format.ts'
import type * as api from '../api.ts'
import type { Enqueuer, MaybeBlocking } from './enqueuer.ts'
import { HostMemory, hostMemoryOf, mapFlagsOf, requireAllocatable, requireSameType } from './memory.ts'
import { requireKnown } from './options.ts'
import type { Session } from './session.ts'
import { arrayOf, elementBytes, requireWithin, shown, whole } from './values.ts'

/** Shared virtual memory, or a part of it. */
export class Svm<A extends api.Elements = api.Elements> extends HostMemory<A> implements api.Svm<A> {
  readonly session: Session
  readonly name: string

  private constructor(session: Session, name: string, memory: HostMemory<A>) {
    super(memory.type, memory.length, memory.address, memory.owner)
    this.session = session
    this.name = name
  }

  static create<A extends api.Elements>(
    session: Session,
    name: string,
    type: api.ElementType<A>,
    length: number,
    options: api.SvmOptions,
  ): Svm<A> {
    const { driver, context, notes, platform } = session
    requireKnown('cl.svm', options)
    const size = elementBytes(type) * whole(length, `The length of "${name}"`, 1)
    const lacking = platform.devices.find(
      ({ listing }) => listing.svm !== 'fine' && (options.fineGrain || listing.svm === 'none'),
    )
    if (lacking) throw new Error(`${lacking.listing.name} has no ${options.fineGrain ? 'fine-grained ' : ''}SVM.`)
    requireAllocatable(session, name, size)
    const flags = MemoryFlag.readWrite | (options.fineGrain ? MemoryFlag.fineGrain : 0)
    const address = session.create('clSVMAlloc', [flags, size], () => driver.clSVMAlloc(context, flags, size, 0))
    if (address === 0) throw new Error(`The driver could not allocate ${formatBytes(size)} of SVM for "${name}".`)
    notes.describe(RecordType.label, address, ['name', name])
    const owner = { gone: false }
    session.atEnd(() => {
      owner.gone = true
      driver.clSVMFree(context, address)
    })
    return new Svm(session, name, new HostMemory(type, length, address, owner))
  }

  override get label(): string {
    return `the SVM "${this.name}"`
  }

  override part(offset: number, length?: number): Svm<A> {
    return new Svm(this.session, this.name, super.part(offset, length))
  }
}

export function svmOf(session: Session, memory: unknown): Svm {
  if (!(memory instanceof Svm)) throw new Error(`Memory from cl.svm is needed here, not ${shown(memory)}.`)
  session.requireOwn(memory, 'SVM')
  return memory
}

const bytesIn = ({ length, type }: HostMemory) => length * type.BYTES_PER_ELEMENT

export function copySvm(queue: Enqueuer, source: unknown, target: unknown, options: api.After & MaybeBlocking = {}) {
  requireKnown('copySvm', options)
  const [from, to] = [hostMemoryOf(source), hostMemoryOf(target)]
  requireSameType(from, to)
  requireWithin(to, 0, from.length)
  const words = [to.address, from.address, bytesIn(from)]
  return queue.transferWith([from, to], 'clEnqueueSVMMemcpy', options, words, [options.blocking ? 1 : 0, ...words])
}

export function fillSvm(queue: Enqueuer, target: unknown, pattern: api.Pattern, options: api.After = {}) {
  requireKnown('fillSvm', options)
  const memory = svmOf(queue.session, target)
  const bytes = arrayOf(memory.type, [pattern].flat())
  const [address, size] = [memory.address, bytesIn(memory)]
  return queue.enqueue('clEnqueueSVMMemFill', options, [address, size], [address, bytes, bytes.byteLength, size])
}

export function mapSvm(queue: Enqueuer, target: unknown, options: api.MapAccess & MaybeBlocking = {}) {
  requireKnown('mapSvm', options)
  const memory = svmOf(queue.session, target)
  const words = [mapFlagsOf(options.access), memory.address, bytesIn(memory)]
  return queue.transferWith(memory, 'clEnqueueSVMMap', options, words, [options.blocking ? 1 : 0, ...words])
}

export function unmapSvm(queue: Enqueuer, target: unknown, options: api.After = {}) {
  requireKnown('unmapSvm', options)
  return queue.enqueue('clEnqueueSVMUnmap', options, [svmOf(queue.session, target).address])
}
