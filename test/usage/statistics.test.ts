import { expect, test } from 'vitest'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { demangled } from '../../src/main/demangle.ts'
import { chromeOf, csvOf, traceOf } from '../formats/support.ts'
import { opened } from '../support/opened.ts'
import { ingested } from '../support/stream.ts'
import { ms, Program, us } from './support.ts'

function blurring() {
  const program = new Program()
  const kernel = program.kernel('blur')
  for (let i = 0; i < 3; i++) {
    program.run(kernel, ms, { global: [2 ** 33] })
    program.run(kernel, 5 * ms, { global: [1920, 1080], local: [16, 8] })
  }
  return program
}

const blurLaunches = [
  { global: [1920, 1080], local: [16, 8], count: 3 },
  { global: [2 ** 33], local: null, count: 3 },
]

test('a kernel has its launch sizes, the costliest first, and what the driver tells', () => {
  const limits = { maxWorkGroupSize: 1024, preferredMultiple: 32, localBytes: 512, privateBytes: 16 }
  expect(blurring().rows('kernel')).toMatchObject([{ name: 'blur', share: 1, launches: blurLaunches, limits }])
})

test.each([csvOf, chromeOf])('launch sizes survive a file (%#)', async (write) => {
  const read = await traceOf(write(ingested(blurring().stream)))
  expect(opened(read).statistics(wholeRun, 'kernel').groups).toMatchObject([{ launches: blurLaunches }])
})

test('a launch size that is none is refused', async () => {
  const csv = 'queue,kind,start_ns,end_ns,global_size,local_size\n0,kernel,1,2,8x8,4\n'
  await expect(traceOf(Buffer.from(csv))).rejects.toThrow('global_size and local_size')
})

test('a kernel with ever new sizes keeps a short list, and counts the rest', () => {
  const program = new Program()
  const kernel = program.kernel('sparse')
  for (let size = 1; size <= 300; size++) program.run(kernel, us, { global: [size] })
  const [{ launches, otherLaunches }] = program.rows('kernel')
  expect([launches.length, otherLaunches]).toEqual([16, 284])
})

test('compilation inside a first launch does not decide the ranking', () => {
  const program = new Program({ type: 'cpu' })
  const [light, heavy] = ['light', 'heavy'].map((name) => program.kernel(name))
  for (let i = 0; i < 10; i++) {
    program.run(light, i === 0 ? 1200 * ms : ms)
    program.run(heavy, 3 * ms)
  }
  expect(program.rows('kernel')).toMatchObject([
    { name: 'heavy', share: 0.75, compilingNs: 0 },
    { name: 'light', count: 10, totalNs: 10 * ms, maxNs: ms, compilingNs: 1199 * ms },
  ])
})

test('so it is for a second program with a kernel of that name, and for a new size', () => {
  const program = new Program({ type: 'cpu' })
  const kernels = [program.kernel('twin'), program.kernel('twin')]
  for (let i = 0; i < 6; i++)
    for (const kernel of kernels) program.run(kernel, i === 0 ? 701 * ms : ms, { global: [64] })
  program.run(kernels[0], 301 * ms, { global: [16] })
  // It does a hundred times the work.
  program.run(kernels[0], 100 * ms, { global: [6400] })
  expect(program.rows('kernel')).toMatchObject([{ count: 14, totalNs: 113 * ms, compilingNs: 1700 * ms }])
})

test('builds of the same code are one row, and a failed one has its log, in its finding too', () => {
  const program = new Program()
  for (const ns of [30 * ms, 10 * ms]) program.build(ns, { options: '-D FAST', kernels: 'a;b' })
  const log = 'warning: unused\nerror: 3:9: use of undeclared identifier\n'
  program.build(5 * ms, { code: 'b2', kernels: '', error: -11, log, line: 12 })
  expect(program.rows('build')).toMatchObject([
    { site: 'main.c:10', count: 2, totalNs: 40 * ms, options: '-D FAST', kernels: ['a', 'b'], error: null },
    { site: 'main.c:12', count: 1, error: 'CL_BUILD_PROGRAM_FAILURE', log },
  ])
  expect(program.findings('api-error')[0].message).toMatch(/said: error: 3:9: use of undeclared identifier$/)
})

test('a line costs its commands or its calls, whichever is more', () => {
  const [wait, launch] = blurring().rows('site')
  expect(launch).toMatchObject({
    name: 'main.c:30',
    totalNs: 18 * ms,
    deviceNs: 18 * ms,
    calls: ['clEnqueueNDRangeKernel'],
  })
  expect(wait).toMatchObject({ name: 'main.c:31', count: 6, deviceNs: 0, totalNs: wait.hostNs, calls: ['clFinish'] })
})

test('iterations come slowest first, and regions count each time that they were open', () => {
  const program = new Program()
  const kernel = program.kernel('step')
  for (let i = 0; i < 20; i++) {
    if (i % 5 === 0) program.stream.beginRegion('frame')
    program.run(kernel, i === 13 ? 9 * ms : ms)
    if (i % 5 === 4) program.stream.endRegion()
  }
  const iterations = program.rows('iteration')
  expect([iterations.length, iterations[0].iteration]).toEqual([20, 13])
  expect(program.rows('region')).toMatchObject([{ name: 'frame', count: 4, commands: 20 }])
})

test('C++ and SYCL names are demangled, and stay distinct', () => {
  const names = {
    _Z5scaleIfEvPT_: 'scale<float>(float*)',
    _ZTSZ4mainE6Smooth: 'main::Smooth',
    _ZTSZZ4mainENKUlRN4sycl3_V17handlerEE0_clES2_EUlNS0_2idILi1EEEE_: 'main::submit#2::{lambda(sycl::id<1>)#1}',
    _ZTS5plain: 'typeinfo name for plain',
    plain: 'plain',
    _Znonsense: '_Znonsense',
  }
  expect(demangled({ strings: Object.keys(names), signatures: [] }).strings).toEqual(Object.values(names))
})

test("the recorder's own time is no line of the program", () => {
  const program = new Program()
  program.buffer(64)
  program.call('recorder', 5 * ms)
  expect(program.rows('call').map(({ name }) => name)).toContain('recorder')
  expect(program.rows('site').flatMap(({ calls }) => calls)).not.toContain('recorder')
})
