import type { TraceBuilder } from '../../../core/trace/builder.ts'
import type { LateUse, ObjectType } from '../../../core/trace/header.ts'
import { apiNames, type ApiName } from '../stream/format.ts'
import { fieldsOf } from '../stream/layout.ts'
import type { RecordCursor } from '../stream/record.ts'
import type { Events } from './events.ts'

interface Tracked {
  readonly type: ObjectType
  /** What it was made from, which the driver keeps alive for it. */
  readonly owner: Tracked | undefined
  /** The program's own. */
  references: number
  /** The living objects that it owns. */
  children: number
  /** The call that gave up its last reference. */
  release?: number
}

/** The fields of records that hold an object. Memory in a command is left to the rule, which knows more of it. */
const typeOfField: Partial<Record<string, ObjectType>> = {
  context: 'context',
  queue: 'queue',
  program: 'program',
  kernel: 'kernel',
  sampler: 'sampler',
  commandBuffer: 'command buffer',
  semaphore: 'semaphore',
  semaphores: 'semaphore',
  event: 'event',
  events: 'event',
  parent: 'memory object',
}

const typeMadeBy: readonly (readonly [RegExp, ObjectType])[] = [
  [/^clCreateContext/, 'context'],
  [/^clCreateCommandQueue/, 'queue'],
  [/^clCreateCommandBuffer/, 'command buffer'],
  [/^cl(CreateProgram|LinkProgram)/, 'program'],
  [/^cl(Create|Clone)Kernel$/, 'kernel'],
  [/^clCreateSampler/, 'sampler'],
  [/^clCreateSemaphore/, 'semaphore'],
  [/^clCreate(Buffer|SubBuffer|Image|Pipe|From)/, 'memory object'],
  [/Alloc/, 'allocation'],
]
const madeBy = (name: string) => typeMadeBy.find(([pattern]) => pattern.test(name))?.[1]

/** What a function does to objects. */
function effectsOf(name: ApiName) {
  const change = name.startsWith('clRetain') ? 1 : /^cl(Release|SVMFree|Mem\w*Free)/.test(name) ? -1 : 0
  const isEnqueue = name.startsWith('clEnqueue')
  const types: typeof typeOfField =
    change === 0 ? typeOfField : { ...typeOfField, memory: 'memory object', pointer: 'allocation' }
  let next = 0
  const uses = fieldsOf(name).flatMap(({ name: field, words }) => {
    const [at, type] = [next, types[field]]
    next += words
    return type && name !== 'callback' ? [{ type, at, count: words || Infinity }] : []
  })
  return { name, change, isEnqueue, uses, makes: madeBy(name) }
}

const namedByEnqueues: readonly ObjectType[] = ['queue', 'kernel', 'command buffer', 'semaphore']

const effects = apiNames.map(effectsOf)

/** More than this many different ones are not kept. */
const mostLateUses = 64
const leastSifted = 1 << 16

/**
 * Counts the references to one process's objects, and notes the calls that name one after its last release. Whatever is
 * in doubt passes: an object that another may keep alive can be had from that one by a query, which is not recorded.
 */
export class Lifetimes {
  readonly #builder: TraceBuilder
  readonly #events: Events
  /** By handle or address. A released object stays until its handle is recycled. */
  readonly #objects = new Map<number, Tracked>()
  /** The types of which some object has been released. No other needs looking up. */
  readonly #releasedTypes = new Set<ObjectType>()
  /** The types that an unrecorded function has made, perhaps with the handle of a released object. */
  readonly #untrackedTypes = new Set<ObjectType | undefined>()
  readonly #lateUses = new Map<string, { count: number }>()
  #siftAt = leastSifted
  /** Most programs release nothing that an enqueue names until their work is done. */
  #enqueuesMayBeLate = false
  #isStopped = false
  #call = 0
  #inCallback = false
  /** The newest call that a `LateUse` names. */
  lastNoted = -1

  constructor(builder: TraceBuilder, events: Events) {
    this.#builder = builder
    this.#events = events
  }

  /** Some retains or releases of this process are not in its stream. */
  stop(): void {
    this.#isStopped = true
  }

  /**
   * Takes the newest call, with `record` at its first word, and leaves the cursor there. If the call makes an object,
   * returns the function to give its handle to.
   */
  enter(record: RecordCursor, call: number, inCallback: boolean): ((handle: number) => void) | undefined {
    if (this.#isStopped) return
    const { name, change, isEnqueue, uses, makes } = effects[record.api]
    this.#call = call
    this.#inCallback = inCallback
    if (isEnqueue && !this.#enqueuesMayBeLate && name !== 'clEnqueueSVMFree') return
    const start = record.at
    if (isEnqueue) this.use('queue', record.next())
    const first = isEnqueue ? start + (3 + record.halves[start + 4]) * 2 : start
    let owner: Tracked | undefined
    for (const { type, at, count } of uses) {
      record.at = first + at * 2
      for (let left = Math.min(count, record.wordsLeft); left > 0; left--) {
        const handle = record.next()
        this.use(type, handle, change)
        if (makes) owner ??= this.#find(type, handle)
        // Its kernels are described later, without their program.
        if (name === 'clCreateKernelsInProgram') this.#change(this.#find(type, handle), 'children', 1)
      }
    }
    // Its callback may free them later, or never.
    if (name === 'clEnqueueSVMFree') for (record.at = first; record.wordsLeft > 0;) this.#objects.delete(record.next())
    record.at = start
    // Streams of version 1 name no contexts, and lack the retains of queues.
    if (!makes || (makes === 'queue' && !owner)) return
    return (handle) => this.#create(makes, handle, name === 'clCloneKernel' ? owner?.owner : owner)
  }

  /** A `kernel` record, which is all that tells of the kernels of clCreateKernelsInProgram. */
  describedKernel(handle: number): void {
    if (!this.#find('kernel', handle)?.references) this.#create('kernel', handle, undefined)
  }

  calledUnknown(name: string): void {
    this.#untrackedTypes.add(madeBy(name))
  }

  /** The newest call needs this object, and changes its references by `change`. */
  use(type: ObjectType, handle: number, change = 0): void {
    if (this.#isStopped) return
    if (type === 'event') {
      // A callback is given its event, whether or not the program still has a reference.
      if (!this.#inCallback && this.#events.namesReleased(handle)) this.#note(type, change, undefined)
      return
    }
    if (change === 0 && !this.#releasedTypes.has(type)) return
    const object = this.#find(type, handle)
    if (!object || this.#untrackedTypes.has(type)) return
    if (object.references === 0 && (change < 0 || !this.#mayBeKeptAlive(object)))
      this.#note(type, change, object.release)
    if (change === 0 || object.references + change < 0) return
    this.#change(object, 'references', change)
    if (object.references > 0) return
    object.release = this.#call
    this.#releasedTypes.add(type)
    this.#enqueuesMayBeLate ||= namedByEnqueues.includes(type)
  }

  #find(type: ObjectType, handle: number): Tracked | undefined {
    const object = this.#objects.get(handle)
    return object?.type === type ? object : undefined
  }

  #mayBeKeptAlive({ type, children }: Tracked): boolean {
    const isOwnerOfEvents = type === 'queue' || type === 'context'
    return children > 0 || (isOwnerOfEvents && (this.#inCallback || this.#events.heldCount > 0))
  }

  #change(object: Tracked | undefined, count: 'references' | 'children', by: number): void {
    if (!object) return
    const wasAlive = object.references + object.children > 0
    object[count] += by
    if (wasAlive !== object.references + object.children > 0) this.#change(object.owner, 'children', by)
  }

  #create(type: ObjectType, handle: number, owner: Tracked | undefined): void {
    if (handle === 0) return
    if (this.#objects.size >= this.#siftAt) {
      for (const [key, { references }] of this.#objects) if (references === 0) this.#objects.delete(key)
      this.#siftAt = Math.max(leastSifted, 2 * this.#objects.size)
    }
    // Asked for the default device queue again, a driver gives the same one with one more reference.
    const same = type === 'queue' ? this.#find(type, handle) : undefined
    const object = same?.references ? same : { type, owner, references: 0, children: 0 }
    this.#objects.set(handle, object)
    this.#change(object, 'references', 1)
  }

  #note(object: ObjectType, change: number, release: number | undefined): void {
    const { lateUses, tables } = this.#builder
    const { name, site } = tables.calls.columns
    const at = tables.calls.at(this.#call)
    const key = `${object} ${name[at]} ${site[at]}`
    const known = this.#lateUses.get(key)
    if (known) known.count++
    if (known || lateUses.length === mostLateUses) return
    const use = { object, call: this.#call, release, releasesAgain: change < 0, count: 1 } satisfies LateUse
    lateUses.push(use)
    this.#lateUses.set(key, use)
    this.lastNoted = this.#call
  }
}
