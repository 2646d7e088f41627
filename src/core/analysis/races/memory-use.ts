import { Access, CommandFlag, Kind, MemoryType, none } from '../../trace/model.ts'
import { scan, type TraceSource } from '../../trace/source.ts'
import { covers } from '../graph/footprints.ts'

/** What the whole run does with one root memory. */
export interface MemoryUse {
  /** Transfers move several different parts of it, or launches have an offset. */
  readonly chunked: boolean
  readonly readBack: boolean
  /** The name of the last kernel that could write it before it was last read back, or `none`. */
  readonly readBackAfter: number
  /** By the run's id. */
  readonly firstAccess: number
}

const Seen = { chunks: 1, readBack: 2 } as const

/** One pass over the run serves this many memories. */
const memoriesPerPage = 1 << 21

/** Only a race between two kernels asks for this, so a run without one never pays for the pass. */
export class MemoryUses {
  readonly #source: TraceSource
  readonly #pages = new Map<number, ReturnType<typeof readPage>>()

  constructor(source: TraceSource) {
    this.#source = source
  }

  /** `root` is the run's id. */
  of(root: number): MemoryUse {
    const row = root % memoriesPerPage
    const first = root - row
    if (!this.#pages.has(first)) {
      // The first page stays, since it has the memories that live as long as the program.
      for (const page of this.#pages.keys()) if (page !== 0 && this.#pages.size > 2) this.#pages.delete(page)
      this.#pages.set(first, readPage(this.#source, first))
    }
    const { seen, readBackAfter, firstAccess } = this.#pages.get(first)!
    return {
      chunked: (seen[row] & Seen.chunks) !== 0,
      readBack: (seen[row] & Seen.readBack) !== 0,
      readBackAfter: readBackAfter[row],
      firstAccess: firstAccess[row],
    }
  }
}

function readPage(source: TraceSource, first: number) {
  const own = source.load('memories', ['root', 'size', 'type'], first, first + memoriesPerPage)
  /** Sub-buffers and images on later pages. */
  const children = new Map<number, { root: number; size: number; type: number }>()
  for (const later of scan(source, 'memories', ['root', 'size', 'type'], first + own.length)) {
    later.root.forEach((root, row) => {
      if (root < first || root >= first + own.length) return
      children.set(later.first + row, { root, size: later.size[row], type: later.type[row] })
    })
  }
  const seen = new Uint8Array(own.length)
  const [readBackAfter, lastKernel, firstAccess] = [0, 1, 2].map(() => new Int32Array(own.length).fill(none))
  const firstPart = new Float64Array(own.length).fill(none)
  let next = 0
  for (const { flags, kind, name, accessesEnd } of scan(source, 'commands', ['flags', 'kind', 'name', 'accessesEnd'])) {
    const accesses = source.load('accesses', ['mode', 'memory', 'begin', 'end', 'stride'], next, accessesEnd.at(-1)!)
    const { mode, memory, begin, end, stride } = accesses
    for (let command = 0; command < kind.length; command++) {
      for (; next < accessesEnd[command]; next++) {
        const access = next - accesses.first
        const row = memory[access] - first
        const child = row < own.length ? undefined : children.get(memory[access])
        if (!child && (row < 0 || row >= own.length || own.root[row] < first)) continue
        const owner = (child?.root ?? own.root[row]) - first
        if (own.type[owner] === MemoryType.host) continue
        if (firstAccess[owner] === none) firstAccess[owner] = next
        if (mode[access] & Access.somewhere) {
          if (flags[command] & CommandFlag.offsetLaunch) seen[owner] |= Seen.chunks
          if (mode[access] & Access.write) lastKernel[owner] = name[command]
          continue
        }
        if (mode[access] & Access.read && kind[command] !== Kind.migrate) {
          seen[owner] |= Seen.readBack
          readBackAfter[owner] = lastKernel[owner]
        }
        const bytes = end[access] - begin[access]
        if (covers(bytes, stride[access], child?.type ?? own.type[row], child?.size ?? own.size[row])) continue
        if (firstPart[owner] === none) firstPart[owner] = begin[access]
        else if (firstPart[owner] !== begin[access]) seen[owner] |= Seen.chunks
      }
    }
  }
  return { seen, readBackAfter, firstAccess }
}
