// Calibrates the default device, predicts from serial runs what a fix gains, then makes the fix and measures it.
// With a folder, it also writes each run there as a .qscope file. Needs a GPU to mean anything, and a C compiler.
//
//   node bench/prediction.ts [--only workload|program] [--ratios R,R...] [FOLDER]

import { execFileSync } from 'node:child_process'
import { dirname, join } from 'node:path'
import { parseArgs } from 'node:util'
import { formatNs } from '../src/core/units.ts'
import { defaultRepeat } from '../src/core/workload/model.ts'
import { calibrate } from '../src/main/record/calibrate/calibrate.ts'
import { captureProgram } from '../src/main/record/capture/capture.ts'
import { exportRun } from '../src/main/library/formats/export.ts'
import { medianOver, pipelineSpanOf, predictorOf, record, scratchLibrary } from './support/runs.ts'

const fixes = { 'one-queue': 'split-queues', blocking: 'non-blocking', pageable: 'pin-memory' }

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string' }, ratios: { type: 'string', default: '0.6,1.7,2.4' } },
})
const ratios = values.ratios.split(',').map(Number)
const [folder] = positionals
const library = scratchLibrary()
const { device } = await calibrate(library)
const scratch = dirname(library.path)
execFileSync('cc', [
  '-g',
  '-O2',
  '-fdebug-prefix-map=' + process.cwd() + '=.',
  'test/capture/programs/pipeline.c',
  '-o',
  join(scratch, 'pipeline'),
  '-l:libOpenCL.so.1',
])

async function kept(name, running) {
  const run = await running
  if (run.status !== 'complete') throw new Error(`${name} ended as ${run.status}: ${run.error}`)
  if (folder) await exportRun(library, run, join(folder, `${name}.qscope`))
  return run
}

const rows = []
function compare(from, ratio, change, before, after, spanOf) {
  const [beforeNs, afterNs] = [before, after].map((run) => medianOver(library, run, spanOf))
  const predictedNs = spanOf(predictorOf(library, before).trace(change))
  const miss = `${(100 * (predictedNs / afterNs - 1)).toFixed(1)}%`
  rows.push({
    from,
    ratio,
    before: formatNs(beforeNs),
    predicted: formatNs(predictedNs),
    after: formatNs(afterNs),
    miss,
  })
}

async function checkWorkload(ratio) {
  const variant = (name) => kept(`${name}-${ratio}`, record(library, 'double-buffer', { variant: name, ratio }))
  const fixed = await variant('two-queues')
  for (const [name, change] of Object.entries(fixes)) {
    compare(name, ratio, change, await variant(name), fixed, (trace) => pipelineSpanOf(trace, 24))
  }
}

async function checkProgram(ratio) {
  // The program sizes its kernel by a trial. One trial serves both sides, or they would do different work.
  const [, rounds] = /(\d+) rounds/.exec(execFileSync('./pipeline', ['serial', `${ratio}`], { cwd: scratch }))
  const captured = (mode) => {
    const command = ['./pipeline', mode, `${ratio}`, '32', '24', rounds]
    const origin = { type: 'capture', command, cwd: scratch, environment: {}, repeat: defaultRepeat }
    return kept(`c-${mode}-${ratio}`, captureProgram(library, origin, { timeoutS: 60 }, {}))
  }
  const [before, after] = [await captured('serial'), await captured('overlap')]
  compare('C program', ratio, 'split-queues', before, after, (trace) => pipelineSpanOf(trace, 72))
}

for (const ratio of ratios) {
  if (values.only !== 'program') await checkWorkload(ratio)
  if (values.only !== 'workload') await checkProgram(ratio)
}
console.log(device.name)
console.table(rows)
