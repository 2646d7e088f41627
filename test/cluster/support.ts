import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { importPath } from '../../src/main/record/capture/import-job.ts'
import { openRun } from '../../src/main/library/open.ts'
import { scratchLibrary } from '../store/support.ts'
import { temporaryFolder } from '../support/scratch.ts'
import { TestStream } from '../support/stream.ts'

const dayNs = 86_400e9
/** Stamps count from 1970, as NVIDIA's do, so a double would round them. */
export const deviceEpoch = 1_800_000_000_000_000_001n

/**
 * One rank of a loop of a write, `relax` and `cool`, each step beginning `stepNs` after the last. Each host booted on
 * another day. `relaxNs` may be a function of the step, and `untimed` says which steps the recorder skips.
 */
function rankStream(rank, rankCount, plan) {
  const { host = rank, steps = 8, stepNs = 1e6, relaxNs = 2e5, startNs = 0, skewNs = 0, untimed = () => false } = plan
  const bootNs = (host * dayNs) % (40 * dayNs)
  const stream = new TestStream(100 + rank)
  stream.now += bootNs + startNs
  const wallOffsetNs = 1_700_000_000_000_000_000n - BigInt(bootNs - skewNs)
  stream.describe('process', 0, { host: `node${host}`, wallOffsetNs, PMI_RANK: rank, PMI_SIZE: rankCount })
  stream.describe('device', 1, { name: 'GPU', id: 'gpu0', type: 'gpu' })
  if (plan.costs) stream.describe('costs', 0, plan.costs)
  stream.describe('site', 9, { file: 'solver.c', line: 42 })
  stream.call('clCreateCommandQueue', { device: 1, result: 2 }).call('clCreateBuffer', { size: 64, result: 3 })
  stream.kernel(4, 'relax').kernel(5, 'cool')
  const firstNs = stream.now
  const stamp = (ns) => deviceEpoch + BigInt(Math.round(ns - bootNs))
  for (let step = 0; step < steps; step++) {
    let endNs = (stream.now = Math.max(stream.now, firstNs + step * stepNs))
    const skipped = untimed(step)
    const enqueue = (api, fields, ns) => {
      const queued = stamp(stream.now + 50)
      const start = Math.max(endNs, stream.now + 100)
      stream.call(api, { queue: 2, result: skipped ? 0 : 7, skipped, site: 9, ...fields })
      endNs = start + ns
      if (!skipped) stream.times(7, { queued, submit: queued, start: stamp(start), end: stamp(endNs) })
    }
    if (step === 2) stream.beginRegion(`late ${rank}`)
    enqueue('clEnqueueWriteBuffer', { memory: 3, size: 64, host: 4096 }, 1e4)
    const launch = { dimensions: 2, global: [640, 480], local: [16, 8] }
    enqueue('clEnqueueNDRangeKernel', { kernel: 4, ...launch }, relaxNs.call ? relaxNs(step) : relaxNs)
    enqueue('clEnqueueNDRangeKernel', { kernel: 5, dimensions: 1, global: 12 }, 5e4)
    stream.call('clFinish', { queue: 2, exit: endNs + 100 })
    if (step === 2) stream.endRegion()
  }
  plan.atEnd?.(stream, stamp)
  return stream
}

/** What `capture --into` leaves. A null plan is a missing rank, and a null `outcome` one whose end was not seen. */
export function jobFolder(
  plans,
  { folder = temporaryFolder(onTestFinished), startedAt = '2027-01-04T10:00:00.000Z', name = 'solver' } = {},
) {
  plans.forEach((plan, rank) => {
    if (!plan) return
    const path = join(folder, `rank-${rank}-${Date.parse(startedAt)}`)
    const origin = { type: 'capture', command: ['./solver'], cwd: '/', environment: {}, repeat: 1 }
    const place = { host: `node${plan.host ?? rank}`, rank, rankCount: plans.length, launch: '' }
    mkdirSync(path)
    writeFileSync(join(path, 'capture.json'), JSON.stringify({ version: 1, name, origin, startedAt, ...place }))
    writeFileSync(join(path, '1.qsr'), rankStream(rank, plans.length, plan).bytes())
    if (plan.outcome !== null)
      writeFileSync(join(path, 'outcome.json'), JSON.stringify(plan.outcome ?? { status: 'complete' }))
  })
  return folder
}

export async function importedJob(plans, options = {}, library = scratchLibrary()) {
  const run = await importPath(library, jobFolder(plans, options))
  return { library, run, open: openRun(library, run) }
}
