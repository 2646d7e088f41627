import { isTransfer, type Trace } from '../trace/model.ts'
import { formatBytes } from '../units.ts'
import { tagOf } from './model.ts'
import { commandInk, markerInk } from './palette.ts'

/** A run whose transfers have more sizes than this gets labels without sizes for the rest. */
const maxSizedLabels = 4096

const shortName = (name: string): string => name.replace(/^clEnqueue(.+?)(?:Buffer|MemObjects?)?$/, '$1')

interface Named extends Pick<Trace, 'strings'> {
  readonly commands: Pick<Trace['commands'], 'kind' | 'name' | 'bytes'>
}

/** Such as `scale` or `Write 64 MiB`. */
export function commandLabel({ commands, strings }: Named, command: number): string {
  const name = shortName(strings[commands.name[command]])
  const bytes = commands.bytes[command]
  return isTransfer(commands.kind[command]) && bytes >= 0 ? `${name} ${formatBytes(bytes)}` : name
}

export class Labels {
  readonly texts: string[] = []
  readonly #indices = new Map<string, number>()

  intern(text: string): number {
    let label = this.#indices.get(text)
    if (label === undefined) this.#indices.set(text, (label = this.texts.push(text) - 1))
    return label
  }

  /** Each command's label and ink. */
  commandTags(trace: Trace): Uint32Array {
    const { kind, direction, name, bytes, length } = trace.commands
    const tags = new Uint32Array(length)
    const plain = new Int32Array(trace.strings.length).fill(-1)
    const sized: Map<number, number>[] = []
    let sizedCount = 0
    for (let command = 0; command < length; command++) {
      const string = name[command]
      let label: number | undefined
      if (isTransfer(kind[command]) && bytes[command] >= 0) {
        label = (sized[string] ??= new Map()).get(bytes[command])
        if (label === undefined && sizedCount++ < maxSizedLabels) {
          sized[string].set(bytes[command], (label = this.intern(commandLabel(trace, command))))
        }
      }
      if (label === undefined && plain[string] < 0) plain[string] = this.intern(shortName(trace.strings[string]))
      const ink = trace.has.kinds ? commandInk(kind[command], direction[command]) : markerInk
      tags[command] = tagOf(label ?? plain[string], ink)
    }
    return tags
  }
}
