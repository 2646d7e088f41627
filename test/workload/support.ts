import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished, vi } from 'vitest'
import { windowLaunch } from '../../src/main/desktop/launch.ts'
import { runWorkload } from '../../src/main/record/workload/run.ts'
import { scratchLibrary } from '../store/support.ts'
import { scratchFolder } from '../support/cli.ts'
import { stoppingWhen } from '../support/stopping.ts'
import { openRun } from '../../src/main/library/open.ts'
import { wholeTrace } from '../../src/core/trace/source.ts'

/** What the runner can run on. */
export const runtimes = { Node: () => process.execPath, Electron: () => windowLaunch({}).executable }

export function useEnvironment(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value)
  onTestFinished(() => void vi.unstubAllEnvs())
}

const kernels = `
kernel void add(global const int *in, global int *out, int amount) { out[get_global_id(0)] = in[get_global_id(0)] + amount; }
kernel void endless(volatile global int *flag) { while (*flag != 12345); }
kernel void wild(global int *out, ulong address) { *(volatile global int *)address = out[0]; }
`

/** Writes a workload whose body starts on line 2, beside `k.cl`. */
export function writeWorkload(folder, body, { top = '', files = {} } = {}) {
  const all = { 'k.cl': kernels, 'w.ts': `${top}export default async (cl, params) => {\n${body}\n}\n`, ...files }
  for (const [name, text] of Object.entries(all)) writeFileSync(join(folder, name), text)
  return join(folder, 'w.ts')
}

/** A scratch library, and ways to run workloads into it: once and with no warm-up, unless told otherwise. */
export function bench() {
  const folder = scratchFolder()
  const library = scratchLibrary(join(folder, 'library.db'))

  async function runNamed(
    workload,
    { params = {}, warmup = 0, repeat = 1, device, observers, stopWhen, ...options } = {},
  ) {
    const origin = { type: 'workload', workload, device, params, warmup, repeat }
    if (stopWhen) observers = stoppingWhen(library, stopWhen)
    const run = await runWorkload(library, origin, options, observers)
    if (run.shown === null) return { run }
    return {
      run,
      trace: wholeTrace(library.source(run.id, run.shown)),
      findings: openRun(library, run).summary().findings,
    }
  }
  const run = (body, options = {}) => runNamed(writeWorkload(folder, body, options), options)
  return { folder, library, run, runNamed }
}

export const column = (table, name) => Array.from(table[name].subarray(0, table.length))
