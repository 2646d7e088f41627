import { none } from '../../trace/model.ts'

/** One occasion on which time was lost. */
export interface Incident {
  readonly ns: number
  /** The command that came late or was slow. */
  readonly command: number
  /** The command that held it, or `none`. */
  readonly other: number
  /** The host call involved, or `none`. */
  readonly call: number
}

const kept = 6

/** A sum of incidents that keeps only the worst few. */
export class CostTally {
  totalNs = 0
  count = 0
  /** The worst first. */
  readonly worst: Incident[] = []
  #largestNs = 0
  #secondNs = 0

  add(ns: number, command: number, other = none, call = none): void {
    if (!(ns > 0)) return
    this.totalNs += ns
    this.count++
    if (ns > this.#secondNs) {
      this.#secondNs = Math.min(ns, this.#largestNs)
      this.#largestNs = Math.max(ns, this.#largestNs)
    }
    const { worst } = this
    // An incident must be clearly worse to displace another, so that among equals the evidence is the first few.
    if (worst.length === kept && ns <= 1.25 * worst[kept - 1].ns) return
    const place = worst.findIndex((incident) => ns > 1.25 * incident.ns)
    worst.splice(place < 0 ? worst.length : place, 0, { ns, command, other, call })
    if (worst.length > kept) worst.pop()
  }

  /** The total without the worst incidents, which may be chance. */
  without(incidents: 1 | 2): number {
    return this.totalNs - this.#largestNs - (incidents === 2 ? this.#secondNs : 0)
  }
}

const causes = [
  'queueOrder',
  'reuse',
  'blocking',
  'staging',
  'needlessWait',
  'lateFlush',
  'hostCode',
  'hostCalls',
  'driver',
  'smallTransfers',
  'roundTrip',
] as const

export type Cause = (typeof causes)[number]
export type Tallies = Readonly<Record<Cause, CostTally>>

export const newTallies = (): Tallies => Object.fromEntries(causes.map((cause) => [cause, new CostTally()])) as Tallies
