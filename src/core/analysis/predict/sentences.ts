import { sum } from 'simple-statistics'
import { formatBytes, formatCount, formatNs, plural } from '../../units.ts'
import { bestChange, gainText } from './gains.ts'
import type { ChangeName, PredictedChange, Prediction } from './model.ts'
import { pinningBandwidth, type Pinning } from './pinning.ts'
import type { StepContext } from './steps.ts'

type Figures = Pick<
  Prediction,
  'measuredNs' | 'replayNs' | 'unrecordedNs' | 'mainPhase' | 'loopIterations' | 'reliable' | 'calibrated' | 'changes'
>

export interface Basis extends StepContext {
  readonly oneUnit: boolean
  readonly sharesCores: boolean
  /** Null if there is nothing to pin. */
  readonly pinning: Pinning | null
  /** Those of the scope's loop, if it has one. */
  readonly iterations: number | undefined
}

/** A one-time cost is mentioned from this part of the saving on. */
const worthCounting = 0.05

const subjectOf = ({ mainPhase, loopIterations }: Figures) =>
  loopIterations ? 'the loop' : mainPhase ? 'the part between set-up and tear-down' : 'the run'

export function matchSentence(figures: Figures, untimedCommands: number): string {
  const leftOut = ` The replay leaves out ${plural(untimedCommands, 'command that has', 'commands that have')} no usable timestamps.`
  const { replayNs, unrecordedNs } = figures.mainPhase ?? figures
  const without = ` Without the recorder it would take about ${formatNs(unrecordedNs)}, and the predictions leave the recorder out.`
  return (
    replaySentence(figures) +
    (unrecordedNs < 0.98 * replayNs ? without : '') +
    (untimedCommands > 0 && figures.measuredNs > 0 ? leftOut : '')
  )
}

/** For a scope that was replayed in part. `replayed` holds the commands of each part. */
export function sampleSentence(replayed: readonly number[], commandCount: number): string {
  const parts = `${plural(replayed.length, 'part')} of the run, with ${formatCount(sum(replayed))} of its ${formatCount(commandCount)} commands`
  return `These figures are scaled up from ${parts}. The predicted timeline shows the first part.`
}

function replaySentence(figures: Figures): string {
  const { measuredNs, replayNs } = figures.mainPhase ?? figures
  if (measuredNs === 0) return 'No kernel or transfer in this scope is timed, so there is nothing to replay.'
  const miss = `${Math.max(Math.ceil(Math.abs(replayNs / measuredNs - 1) * 1000), 1) / 10}%`
  const replay = `Replayed unchanged, ${subjectOf(figures)} takes ${formatNs(replayNs)}`
  if (figures.reliable) return `${replay}, within ${miss} of the measured ${formatNs(measuredNs)}.`
  return `${replay}, ${miss} off the measured ${formatNs(measuredNs)}. The model misses something here, so its predictions are unreliable.`
}

const gerunds: Readonly<Record<ChangeName, string>> = {
  'split-queues': 'Splitting the queues',
  'double-buffers': 'Doubling the buffers',
  'non-blocking': 'Not blocking the host',
  'pin-memory': 'Pinning the host memory',
  'drop-needless-waits': 'Dropping the needless waits',
  all: 'Making all the changes together',
}

/** A fix that costs more once than it saves in this run makes the program slower. */
function oneTimeSentence(
  { oneTimeNs, paysAfterIterations, isFloor }: PredictedChange,
  savedNs: number,
  { pinning, iterations }: Basis,
): string {
  if (!oneTimeNs || oneTimeNs < worthCounting * savedNs) return ''
  const cost = ` Pinning ${formatBytes(pinning!.bytes!)} takes about ${formatNs(oneTimeNs)} once`
  const most = isFloor ? 'at most ' : ''
  if (!paysAfterIterations)
    return `${cost}, which pays after ${most}${plural(Math.ceil(oneTimeNs / savedNs), 'pass', 'passes')} of this work over the same memory.`
  const lacking = paysAfterIterations > iterations! && !isFloor ? ', so it would be slower as a whole' : ''
  return `${cost}, which pays after ${most}${plural(paysAfterIterations, 'iteration')} on the same memory; this run has ${formatCount(iterations!)}${lacking}.`
}

/** Their fixes change the kernels, which no replay can do. */
function unreplayedSentence({ findings }: Basis): string {
  const finding = findings.find(
    ({ rule, severity }) => severity === 'warning' && (rule === 'launch-bound' || rule === 'needed-readback'),
  )
  return finding
    ? ` The fix for ${finding.rule} cannot be replayed; that finding puts its cost at ${formatNs(finding.costNs)}.`
    : ''
}

export const outlookSentence = (figures: Figures, basis: Basis): string =>
  gainSentence(figures, basis) + unreplayedSentence(basis)

function gainSentence(figures: Figures, basis: Basis): string {
  const { sharesCores, flow, pinning } = basis
  const { changes, reliable } = figures
  if (sharesCores)
    return 'On a CPU device, transfers, kernels and the host share the cores, so more overlap promises no gain.'
  const best = bestChange(changes)
  if (best) {
    const [fromNs, toNs] = [(figures.mainPhase ?? figures).unrecordedNs, best.mainPhaseNs ?? best.spanNs]
    const count = figures.loopIterations
    const each = count
      ? ` An iteration would take ${formatNs(toNs / count)} instead of ${formatNs(fromNs / count)}.`
      : ''
    return `${gerunds[best.change]} ${reliable ? 'should' : 'might'} take ${subjectOf(figures)} from ${formatNs(fromNs)} to ${formatNs(toNs)}${best.isFloor ? ' or less' : ''}, ${gainText(best)}.${each}${oneTimeSentence(best, fromNs - toNs, basis)}`
  }
  if (pinning?.isSpeedUnknown)
    return 'What pinning the host memory would gain is unknown until the device is calibrated.'
  if (!flow.fromBuffers && !flow.fromWaitLists)
    return 'This run does not say which commands need which, so what overlap would gain is unknown.'
  return changes.length > 0
    ? 'None of the changes would make this run faster.'
    : 'None of the changes applies to this run.'
}

export function assumptionsOf({ changes, calibrated }: Figures, basis: Basis): string[] {
  const { trace, flow, pinning, oneUnit, sharesCores } = basis
  if (changes.length === 0 || sharesCores) return []
  const has = (name: ChangeName) => changes.some(({ change }) => change === name)
  const sentences = [
    !calibrated &&
      'There is no calibration for this device, so commands keep their recorded durations. Transfers may really slow down by 40% or more while both directions run: "queuescope calibrate" measures that.',
    pinning?.isSpeedUnknown === true &&
      'Pinned transfers are taken to be no faster than the pageable ones, and only to free the host. They are often several times as fast.',
    pinning !== null &&
      `Pinning is taken to cost ${formatNs(2 ** 20 / pinningBandwidth)} for each MiB, once. The spans and gains leave that out.`,
    oneUnit && 'The driver ran one command at a time although nothing made it, and is taken to go on doing so.',
    !flow.fromBuffers &&
      flow.fromWaitLists &&
      'The run has no buffer data, so its wait lists are taken to be all its true dependencies.',
    flow.fromBuffers &&
      flow.fromWaitLists &&
      'Some calls or dependencies are not on record, so every wait list is kept.',
    has('non-blocking') &&
      'What the host does with the data is invisible. It is taken to need no result, and to refill no host buffer, before the end.',
    trace.threads.length > 1 &&
      "The program's own locks are invisible, so its threads are taken not to wait for each other.",
    'Kernels and the host take as long as they did.',
  ]
  return sentences.filter((text) => text !== false)
}
