import type { TraceHeader } from '../../trace/header.ts'
import { MemoryType, Role, none } from '../../trace/model.ts'
import { pickRows } from '../../trace/pick.ts'
import { scan, type TraceSource } from '../../trace/source.ts'
import { ColumnReader } from '../segments/gather.ts'

/** CL_MEM_COPY_HOST_PTR. */
const copiesHostMemory = 32

/** A buffer, image, pipe or SVM block that owns its bytes. Sub-buffers are none, but keep their parents alive. */
export interface Allocation {
  readonly memory: number
  readonly type: number
  readonly flags: number
  /** String; 0 if the program gave none. */
  readonly name: number
  readonly bytes: number
  /** What CL_MEM_COPY_HOST_PTR copied into it. */
  readonly uploadedBytes: number
  /** Of the creating call: the function's name as a string, and its site. 0 and `none` if it was made in a pause. */
  readonly api: number
  readonly site: number
  /** `none` if unknown. */
  readonly process: number
  readonly createdNs: number
  /** Infinity if it was not released. */
  readonly releasedNs: number
  /** The time in the calls that created and released it. */
  readonly creatingNs: number
  readonly releasingNs: number
}

/** Runs stored by version 1 do not say what each release was of. If there was none, nothing is missing. */
export const knowsReleases = ({ has, strings }: TraceHeader): boolean =>
  has.memoryLifetimes ?? !strings.some((name) => /^cl(ReleaseMemObject|(Enqueue)?SVMFree)$/.test(name))

const heldToTheEnd = 2 ** 32

/** `releasedAfter` for the few memories that a sub-buffer or an image outlives. */
function outlivedRoots(source: TraceSource): Map<number, number> {
  const outlived = new Map<number, number>()
  const [types, releases] = ['type', 'releasedAfter'].map((name) => new ColumnReader(source, 'memories', name))
  for (const { root, releasedAfter, first, length } of scan(source, 'memories', ['root', 'releasedAfter'])) {
    for (let row = 0; row < length; row++) {
      // SVM is freed whatever was made over it.
      if (root[row] === first + row || types.at(root[row]) === MemoryType.svm) continue
      const after = releasedAfter[row] || heldToTheEnd
      if (after > (outlived.get(root[row]) ?? (releases.at(root[row]) || heldToTheEnd))) outlived.set(root[row], after)
    }
  }
  return outlived
}

const columns = ['type', 'name', 'root', 'size', 'flags', 'createdBy', 'createdInPause', 'releasedAfter'] as const

/** In order of creation. It reads only the calls that created and released them. */
export function* allocationsOf(source: TraceSource): Generator<Allocation> {
  const { threads } = source.header
  const outlived = outlivedRoots(source)
  for (const memories of scan(source, 'memories', columns)) {
    const { type, name, root, size, flags, createdBy, createdInPause, releasedAfter, first, length } = memories
    const after = Float64Array.from(releasedAfter, (own, row) => outlived.get(first + row) ?? (own || heldToTheEnd))
    // What happened in a pause takes the time of the last call before it.
    const creators = createdBy.map((call, row) => (call === none ? createdInPause[row] - 2 : call))
    const made = pickRows(source, 'calls', ['name', 'site', 'thread', 'enterNs', 'exitNs'], creators)
    const releasers = after.map((count) => (count === heldToTheEnd ? none : count - 2))
    const released = pickRows(source, 'calls', ['role', 'enterNs', 'exitNs'], releasers)
    for (let row = 0; row < length; row++) {
      const inPause = createdBy[row] === none
      if (root[row] !== first + row || !(size[row] > 0)) continue
      if (inPause && (createdInPause[row] === 0 || after[row] === createdInPause[row])) continue
      const createdNs = inPause ? made.exitNs[row] || made.enterNs[row] : made.enterNs[row]
      const isRelease = released.role[row] === Role.release || released.role[row] === Role.free
      yield {
        memory: first + row,
        type: type[row],
        flags: flags[row],
        name: name[row],
        bytes: size[row],
        uploadedBytes: !inPause && type[row] !== MemoryType.svm && flags[row] & copiesHostMemory ? size[row] : 0,
        api: inPause ? 0 : made.name[row],
        site: inPause ? none : made.site[row],
        process: inPause ? none : threads[made.thread[row]].process,
        createdNs,
        releasedNs: after[row] === heldToTheEnd ? Infinity : Math.max(released.enterNs[row], createdNs),
        creatingNs: inPause ? 0 : made.exitNs[row] - made.enterNs[row] || 0,
        releasingNs: (isRelease && released.exitNs[row] - released.enterNs[row]) || 0,
      }
    }
  }
}
