import { expect, test } from 'vitest'
import { ms, Program, us } from './support.ts'

const pocl = { type: 'cpu', platform: 'Portable Computing Language' }
const inMs = (ns) => Math.round(ns / ms)

/** Forty steps. The driver compiles the first, and in step 20 a kernel that reports. */
function simulation(device) {
  const program = new Program(device)
  const [step, report] = ['step', 'report'].map((name) => program.kernel(name))
  for (let i = 0; i < 40; i++) {
    program.run(step, ms, { lateNs: i === 0 ? 500 * ms : 0 })
    if (i === 20) program.run(report, 10 * us, { lateNs: 300 * ms })
  }
  return program.open()
}

test('a first launch that starts late on a CPU was being compiled', () => {
  const run = simulation(pocl)
  expect(inMs(run.wall().compilingNs)).toBe(800)
  expect(run.summary().headline).toContain('800 ms went to compiling kernels at their first launch')
  expect(run.slowIterations(0)[0].difference).toBe(
    'It also ran kernel "report" (10 µs), and the driver spent about 300 ms compiling kernels.',
  )
})

test('on a GPU it was not, and a short extra command does not pass for the cause', () => {
  const run = simulation({ type: 'gpu' })
  expect(run.wall().compilingNs).toBe(0)
  expect(run.slowIterations(0)[0].difference).toBe(
    'It also ran kernel "report" (10 µs), and the host waited 300 ms longer, though no command took much longer.',
  )
})

test('each new size is compiled too, which is set-up, but a later launch that starts late is not', () => {
  const program = new Program(pocl)
  const kernel = program.kernel('merge')
  for (const size of [64, 32, 16, 64]) program.run(kernel, ms, { global: [size], lateNs: 100 * ms })
  const run = program.open()
  const { setUpNs, launchNs } = run.summary().devices[0].breakdown
  expect([run.wall().compilingNs, setUpNs, launchNs].map(inMs)).toEqual([300, 200, 100])
})

test.each([
  ['enqueued before it', true],
  ['enqueued after it', false],
])('a first launch that waited behind a kernel %s was not being compiled', (_, longIsFirst) => {
  const program = new Program(pocl)
  const other = program.call('clCreateCommandQueue', us, { device: 7 })
  const [long, short] = ['long', 'short'].map((name) => program.kernel(name))
  const start = program.stream.now + 10 * us
  const launches = [
    () => program.launch(long, { start, end: start + 100 * ms }, { queue: other }),
    () => program.launch(short, { start: start + 100 * ms, end: start + 101 * ms }),
  ]
  for (const launch of longIsFirst ? launches : launches.toReversed()) launch()
  program.call('clFinish', 102 * ms, { queue: program.queue })
  expect(program.open().wall().compilingNs).toBe(0)
})

test('only the compilation for which the thread waited is part of its waiting', () => {
  const program = new Program(pocl)
  const kernel = program.kernel('step')
  const start = program.stream.now + 100 * ms
  program.launch(kernel, { start, end: start + 200 * ms })
  program.work(70 * ms)
  program.call('clFinish', 231 * ms, { queue: program.queue })
  expect(inMs(program.open().wall().compilingNs)).toBe(30)
})

test.each([
  ['ends as the thread comes back from fetching a binary', pocl, true, 600, 500],
  ['ends while the thread is still away', pocl, true, 900, 0],
  ['ends as the thread comes back from its own work', pocl, false, 600, 0],
  ['runs on another driver', { type: 'cpu' }, true, 600, 0],
])('the compilation in the only launch of a kernel that %s', (_, device, builds, awayMs, compilingMs) => {
  const program = new Program(device)
  const kernel = program.kernel('once')
  const start = program.stream.now + 10 * us
  program.launch(kernel, { start, end: start + 600 * ms })
  if (builds) program.build(100 * ms)
  if (builds) program.call('clGetProgramInfo', (awayMs - 100) * ms)
  else program.work(awayMs * ms)
  program.call('clFinish', ms, { queue: program.queue })
  expect(inMs(program.rows('kernel')[0].compilingNs)).toBe(compilingMs)
})

test('fetching a binary takes the time of a build, but is not counted as one', () => {
  const program = new Program()
  program.build(100 * ms)
  program.call('clGetProgramInfo', 400 * ms, { line: 12 })
  const { parts, builds } = program.open().wall()
  expect([inMs(parts.buildNs), builds]).toEqual([500, 1])
  expect(program.rows('build').map(({ name }) => name)).toEqual(['clGetProgramInfo', 'clBuildProgram'])
})
