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
    // One that is untimed, or that raced with it, may have held it until the very start.
    const endOf = (other: number) => (other === none ? never : endNs[other] < start ? endNs[other] : start)
    this.resultNs = this.sharedNs = fromWaitLists ? endOf(this.#waitedFor[command]) : never
    this.reuseNs = never
    this.reuse = none
    if (!dependencies) return this
    if (kind[command] === Kind.unmap) this.resultNs = Math.max(this.resultNs, endOf(detail[command]))
    for (let d = firstOf(dependencies.end, command); d < dependencies.end[command]; d++) {
      const end = endOf(dependencies.on[d])
      this.sharedNs = Math.max(this.sharedNs, end)
      if (needs[d] === Need.result || needs[d] === Need.perhapsResult) this.resultNs = Math.max(this.resultNs, end)
      else if (needs[d] === Need.reuse && end > this.reuseNs) {
        this.reuseNs = end
        this.reuse = d
      }
    }
    return this
  }
}
