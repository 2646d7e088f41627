// Calibrates the default device, runs every variant of the five built-in workloads, and prints verdicts, findings and
// how closely the prediction model replays it. With a folder, it also writes each run there as a .qscope file.
//
//   node bench/scenarios.ts [FOLDER]

import { join } from 'node:path'
import { formatNs } from '../src/core/units.ts'
import { calibrate } from '../src/main/record/calibrate/calibrate.ts'
import { exportRun } from '../src/main/library/formats/export.ts'
import { listBuiltIns } from '../src/main/record/workload/inspect.ts'
import { predictorOf, record, scratchLibrary } from './support/runs.ts'
import { openRun } from '../src/main/library/open.ts'

const [folder] = process.argv.slice(2)
const library = scratchLibrary()
await calibrate(library)
const rows = {}
for (const { name: workload, parameters } of await listBuiltIns()) {
  for (const variant of parameters.find(({ name }) => name === 'variant')?.choices ?? []) {
    const run = await record(library, workload, { variant })
    const { findings } = openRun(library, run).summary()
    const { measuredNs, replayNs } = predictorOf(library, run).prediction()
    rows[`${workload} ${variant}`] = {
      status: run.status + (run.checks?.some(({ passed }) => !passed) ? ', mismatch' : ''),
      verdict: run.verdict,
      span: formatNs(measuredNs),
      replay: `${(100 * (replayNs / measuredNs - 1)).toFixed(1)}%`,
      findings: findings.map(({ rule, severity }) => `${rule}${severity === 'note' ? '?' : ''}`).join(' '),
    }
    if (folder) await exportRun(library, run, join(folder, `${workload}-${variant}.qscope`))
  }
}
console.log(library.list()[0].deviceNames.join(', '), '(a question mark is a note)')
console.table(rows)
