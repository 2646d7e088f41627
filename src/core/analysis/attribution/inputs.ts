import { firstOf } from '../../columns/table.ts'
import { Kind, none, type Trace } from '../../trace/model.ts'
import { Need, type DataFlow } from './data-flow.ts'
import { never, type Readiness } from './readiness.ts'

/** When the data that one command needs was there. `read` fills it; no time is later than the command's START. */
export class Inputs {
  /** The results that it takes were ready. */
  resultNs = never
  /** The memory that it overwrites was free. */
  reuseNs = never
  /** That dependency, or `none`. */
  reuse = none
  /** The last command with which it may share any bytes ended. */
  sharedNs = never

  readonly #flow: DataFlow
  readonly #waitedFor: Int32Array
  readonly #commands: Pick<Trace['commands'], 'kind' | 'detail' | 'startNs' | 'endNs'>

  constructor({ trace, predecessors }: Readiness, flow: DataFlow) {
    const { kind, detail, startNs, endNs } = trace.commands
    this.#flow = flow
    this.#waitedFor = predecessors.waitedFor
    this.#commands = { kind, detail, startNs, endNs }
  }

  read(command: number): this {
    const { kind, detail, startNs, endNs } = this.#commands
    const { dependencies, needs, fromWaitLists } = this.#flow
    const start = startNs[command]
    let resultNs = fromWaitLists ? endBy(endNs, this.#waitedFor[command], start) : never
    let sharedNs = resultNs
    let reuseNs = never
    this.reuse = none
    if (dependencies) {
      const { on, end: dependenciesEnd } = dependencies
      if (kind[command] === Kind.unmap) resultNs = Math.max(resultNs, endBy(endNs, detail[command], start))
      for (let d = firstOf(dependenciesEnd, command); d < dependenciesEnd[command]; d++) {
        const end = endBy(endNs, on[d], start)
        if (end > sharedNs) sharedNs = end
        if (needs[d] === Need.result || needs[d] === Need.perhapsResult) {
          if (end > resultNs) resultNs = end
        } else if (needs[d] === Need.reuse && end > reuseNs) {
          reuseNs = end
          this.reuse = d
        }
      }
    }
    this.resultNs = resultNs
    this.sharedNs = sharedNs
    this.reuseNs = reuseNs
    return this
  }
}

/** A command that is untimed, or that raced with the one that starts at `startNs`, may have held it until then. */
function endBy(endNs: Float64Array, command: number, startNs: number): number {
  return command === none ? never : endNs[command] < startNs ? endNs[command] : startNs
}
