import { join } from 'node:path'
import { median } from 'simple-statistics'
import { wholeTrace } from '../../src/core/trace/source.ts'
import { defaultRepeat, defaultWarmup } from '../../src/core/workload/model.ts'
import { Library } from '../../src/main/library/store/library.ts'
import { runWorkload } from '../../src/main/record/workload/run.ts'
import { scratchFolder } from './scratch.ts'
import { openRun } from '../../src/main/library/open.ts'

/** A library that goes when the process exits. */
export const scratchLibrary = () => Library.open(join(scratchFolder(), 'library.db'))

export function record(library, workload, params) {
  const origin = { type: 'workload', workload, params, warmup: defaultWarmup, repeat: defaultRepeat }
  return runWorkload(library, origin, { timeoutS: 60 }, {})
}

/** Of the shown repetition in its default scope. */
export function predictorOf(library, run) {
  const open = openRun(library, run)
  return open.predictor(open.scope(undefined))
}

/** The span of the last `count` commands: the pipeline without the set-up, which no change touches and which would flatter a prediction. */
export function pipelineSpanOf({ commands }, count) {
  return Math.max(...commands.endNs.slice(-count)) - Math.min(...commands.startNs.slice(-count))
}

export const medianOver = (library, run, measure) =>
  median(run.repetitions.map(({ index }) => measure(wholeTrace(openRun(library, run, index).source))))
