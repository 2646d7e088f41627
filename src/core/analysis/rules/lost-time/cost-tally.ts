import { runId } from '../../../trace/ids.ts'
import { none } from '../../../trace/model.ts'
import type { DeviceWork } from '../../attribution/device-work.ts'

/** One occasion on which time was lost. Commands and calls are rows of the segment in which it happened. */
export interface Incident {
  readonly ns: number
  /** The command that came late or was slow. */
  readonly command: number
  /** The command that held it, or `none`. */
  readonly other: number
  /** The host call involved, or `none`. */
  readonly call: number
}

/** Takes from a segment what a finding will say of an incident. The result must not refer to the segment. */
export type Describe<Example> = (work: DeviceWork, incident: Incident) => Example

interface KeptIncident extends Incident {
  /** The run's ids of its commands. Null until its segment has ended. */
  evidence: number[] | null
}

const kept = 6
/** An incident must be this much worse to displace another, so that among equals the evidence is the first few. */
const clearlyWorse = 1.25

/** A sum of incidents over all segments, which keeps only the worst few. */
export class CostTally<Example = unknown> {
  totalNs = 0
  count = 0
  /** That of the segment being read. See `SegmentFacts`. */
  weight = 1
  /** The worst first. */
  readonly #worst: KeptIncident[] = []
  readonly #describe: Describe<Example>
  #example: Example | undefined
  #largestNs = 0
  #secondNs = 0

  constructor(describe: Describe<Example>) {
    this.#describe = describe
  }

  add(ns: number, command: number, other = none, call = none): void {
    if (!(ns > 0)) return
    const weightedNs = this.weight * ns
    this.totalNs += weightedNs
    this.count += this.weight
    if (weightedNs > this.#secondNs) {
      this.#secondNs = Math.min(weightedNs, this.#largestNs)
      this.#largestNs = Math.max(weightedNs, this.#largestNs)
    }
    if (this.#worst.length < kept || ns > clearlyWorse * this.#worst[kept - 1].ns) {
      this.#keep({ ns, command, other, call, evidence: null })
    }
  }

  /** Describes the segment's incidents while its rows are still at hand. */
  endSegment(work: DeviceWork): void {
    if (this.#worst[0]?.evidence === null) this.#example = this.#describe(work, this.#worst[0])
    for (const incident of this.#worst) {
      const rows = [incident.other, incident.command].filter((row) => row !== none)
      incident.evidence ??= rows.map((row) => runId(work.trace, 'commands', row))
    }
  }

  /** Of the worst incident. There must be one. */
  get example(): Example {
    return this.#example!
  }

  get exampleNs(): number {
    return this.#worst[0].ns
  }

  /** The commands of the worst incidents. */
  get evidence(): number[] {
    return [...new Set(this.#worst.flatMap(({ evidence }) => evidence ?? []))]
  }

  /** The total without the worst incidents, which may be chance. */
  without(incidents: 1 | 2): number {
    return this.totalNs - this.#largestNs - (incidents === 2 ? this.#secondNs : 0)
  }

  #keep(incident: KeptIncident): void {
    const worst = this.#worst
    const place = worst.findIndex(({ ns }) => incident.ns > clearlyWorse * ns)
    worst.splice(place < 0 ? worst.length : place, 0, incident)
    if (worst.length > kept) worst.pop()
  }
}
