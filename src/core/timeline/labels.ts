import type { TraceHeader } from '../trace/header.ts'
import { isTransfer } from '../trace/model.ts'
import type { Rows } from '../trace/source.ts'
import { formatBytes } from '../units.ts'
import { tagOf } from './model.ts'
import { commandInk, markerInk } from './palette.ts'

/** A run whose transfers have more sizes than this gets labels without sizes for the rest. */
const maxSizedLabels = 4096

const shortName = (name: string): string => name.replace(/^clEnqueue(.+?)(?:Buffer|MemObjects?)?$/, '$1')

/** Such as `scale` or `Write 64 MiB`. */
export function commandLabel(name: string, kind: number, bytes: number): string {
  return isTransfer(kind) && bytes >= 0 ? `${shortName(name)} ${formatBytes(bytes)}` : shortName(name)
}

export class Labels {
  readonly texts: string[] = []
  readonly #header: TraceHeader
  readonly #indices = new Map<string, number>()
  /** By string: the label of a call, of a command, and of a transfer by its size. */
  readonly #ofCall: Int32Array
  readonly #ofCommand: Int32Array
  readonly #ofTransfer: Map<number, number>[] = []
  #sizedCount = 0

  constructor(header: TraceHeader) {
    this.#header = header
    this.#ofCall = new Int32Array(header.strings.length).fill(-1)
    this.#ofCommand = this.#ofCall.slice()
  }

  intern(text: string): number {
    let label = this.#indices.get(text)
    if (label === undefined) this.#indices.set(text, (label = this.texts.push(text) - 1))
    return label
  }

  ofCall(name: number): number {
    if (this.#ofCall[name] < 0) this.#ofCall[name] = this.intern(this.#header.strings[name])
    return this.#ofCall[name]
  }

  /** A command's label and ink. */
  tagOfCommand(
    { kind, direction, name, bytes }: Rows<'commands', 'kind' | 'direction' | 'name' | 'bytes'>,
    row: number,
  ) {
    const ink = this.#header.has.kinds ? commandInk(kind[row], direction[row]) : markerInk
    const string = name[row]
    const sized = isTransfer(kind[row]) && bytes[row] >= 0 ? this.#sized(string, kind[row], bytes[row]) : undefined
    if (sized !== undefined) return tagOf(sized, ink)
    if (this.#ofCommand[string] < 0) this.#ofCommand[string] = this.intern(shortName(this.#header.strings[string]))
    return tagOf(this.#ofCommand[string], ink)
  }

  #sized(string: number, kind: number, bytes: number): number | undefined {
    const bySize = (this.#ofTransfer[string] ??= new Map())
    let label = bySize.get(bytes)
    if (label === undefined && this.#sizedCount < maxSizedLabels) {
      this.#sizedCount++
      bySize.set(bytes, (label = this.intern(commandLabel(this.#header.strings[string], kind, bytes))))
    }
    return label
  }
}
