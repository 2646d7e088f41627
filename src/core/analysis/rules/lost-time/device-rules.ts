import type { CauseObserver } from '../../attribution/causes.ts'
import type { DeviceWork } from '../../attribution/device-work.ts'
import type { Gap } from '../../attribution/gap.ts'
import type { TurnObserver } from '../../attribution/turns.ts'
import { CostTally, type Describe } from './cost-tally.ts'
import type { Detector, DeviceTotals, LossFinding, LossRule, RuleSetting, TurnReader } from './rule.ts'

interface Claimant {
  readonly detector: Detector
  /** Bit i is set if claimant i supersedes this one. */
  readonly supersededBy: number
}

/** Hands one device's gaps, turns and work to the rules. */
export class DeviceRules implements CauseObserver {
  readonly #rules: readonly LossRule[]
  readonly #detectors: Detector[]
  readonly #tallies: CostTally[] = []
  readonly #claimants: Claimant[]
  readonly #gapReaders: Detector[]
  readonly #turnReaders = new Map<string, TurnReader[]>()

  constructor(rules: readonly LossRule[], facts: Omit<RuleSetting, 'tally' | 'tallies'>) {
    const tally = <Example>(describe: Describe<Example>) => {
      const made = new CostTally(describe)
      this.#tallies.push(made)
      return made
    }
    const tallies = <Example>(describe: Describe<Example>) => ({ idle: tally(describe), turns: tally(describe) })
    this.#rules = rules
    this.#detectors = rules.map((rule) => rule.watch({ ...facts, tally, tallies }))
    this.#gapReaders = this.#detectors.filter((detector) => detector.gap)
    for (const [reason, reader] of this.#detectors.flatMap(({ turns = {} }) => Object.entries(turns))) {
      this.#turnReaders.set(reason, [...(this.#turnReaders.get(reason) ?? []), reader])
    }
    const claiming = rules
      .map((rule, i) => ({ rule, detector: this.#detectors[i] }))
      .filter(({ detector }) => detector.claimsRestart)
    this.#claimants = claiming.map(({ rule: { name }, detector }) => ({
      detector,
      supersededBy: claiming.reduce(
        (bits, { rule }, i) => (rule.supersedes?.includes(name) ? bits | (1 << i) : bits),
        0,
      ),
    }))
  }

  beginSegment({ weight }: DeviceWork): void {
    for (const tally of this.#tallies) tally.weight = weight
  }

  readonly gap = (gap: Gap, work: DeviceWork): void => {
    for (const detector of this.#gapReaders) detector.gap!(gap, work)
    if (gap.restartNs === 0) return
    const claimants = this.#claimants
    let claims = 0
    for (let i = 0; i < claimants.length; i++) if (claimants[i].detector.claimsRestart!(gap, work)) claims |= 1 << i
    for (let i = 0; claims >> i !== 0; i++) {
      if (claims & (1 << i) && !(claims & claimants[i].supersededBy)) claimants[i].detector.chargeRestart!(gap, work)
    }
  }

  turns(work: DeviceWork): TurnObserver {
    return (reason, ns, command, other, call) => {
      for (const read of this.#turnReaders.get(reason) ?? []) read(ns, command, other, call, work)
    }
  }

  endSegment(work: DeviceWork): void {
    for (const detector of this.#detectors) detector.work?.(work)
    for (const tally of this.#tallies) tally.endSegment(work)
  }

  findings(totals: DeviceTotals): LossFinding[] {
    return this.#detectors.flatMap((detector, i) => {
      const finding = detector.finding(totals)
      return finding ? [{ rule: this.#rules[i].name, ...finding }] : []
    })
  }
}
