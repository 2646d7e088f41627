import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { InputError } from '../../src/core/errors.ts'
import { describeWorkload, listBuiltIns, listDevices } from '../../src/main/record/workload/inspect.ts'
import { bench, runtimes, useEnvironment, writeWorkload } from './support.ts'

const misuses = [
  [`add.setArgs(ints, ints)`, 'The kernel add(int* in, int* out, int amount) takes 3 arguments, not 2.'],
  [
    `add.setArgs(ints, ints, 1.5)`,
    'Parameter 2 (int amount) of the kernel add takes a whole number in the range of int, not 1.5.',
  ],
  [`add.setArg(2, 2 ** 31)`, 'in the range of int, not 2147483648'],
  [
    `add.setArg(0, floats)`,
    'Parameter 0 (int* in) of the kernel add takes a buffer of Int32Array, not the buffer "floats" of Float32Array.',
  ],
  [`add.setArg(1, new Int32Array(4))`, 'takes a buffer of Int32Array, not a value of type Int32Array'],
  [`add.setArg(3, 0)`, 'has no parameter 3'],
  [`queue.run(program.kernel('add'), { global: 4 })`, 'Parameter 0 (int* in) of the kernel add has not been set.'],
  [`program.kernel('sub')`, `k.cl has no kernel 'sub'. It has: `],
  [`queue.run(add, { args: [ints, ints, 1] })`, '"global" must be a whole number of at least 1, not undefined'],
  [`queue.run(add, { global: [4, 4], local: 4 })`, 'as many dimensions'],
  [
    `queue.write(ints, new Int32Array(65))`,
    '65 elements from offset 0 do not fit in the buffer "ints", which holds 64.',
  ],
  [`queue.read(ints, new Float32Array(4))`, 'but the host memory is a Float32Array'],
  [`queue.read(ints, [1, 2])`, 'Host memory or a typed array is needed here'],
  [`queue.readRect(ints, new Int32Array(8), { region: [4, 4] })`, 'do not fit in the host memory'],
  [`queue.marker({ after: [queue.finish()] })`, 'a promise (is an await missing?)'],
  [`queue.marker({ after: queue.marker() })`, '"after" must be a list of events'],
  [`queue.write(ints, new Int32Array(4), { waitFor: [] })`, 'no option "waitFor". It has: after, offset, blocking.'],
  [`queue.marker([queue.marker()])`, 'marker takes its options as { after }, not as ['],
  [`cl.hostMemory(Int32Array, 4, { pined: true })`, 'cl.hostMemory has no option "pined"'],
  [`cl.build('k.cl', '-DN=4')`, `cl.build takes its options as { options }, not as '-DN=4'.`],
  [`cl.queue('q', { outoforder: true })`, 'cl.queue has no option "outoforder"'],
  [`ints.subBuffer('odd', 1, 4)`, /must start at a multiple of \d+ elements, not at 1/],
  [`cl.buffer('huge', Float64Array, 2 ** 50)`, /"huge" is .* largest buffer is/],
  [`cl.buffer(Int32Array, 4)`, 'cl.buffer takes a name first'],
  [`cl.hostMemory('float', 4)`, 'a typed array class such as Float32Array'],
  [`cl.hostMemory(Int32Array, 4).part(2, 3)`, 'do not fit in the host memory'],
  [`cl.build('missing.cl')`, /There is no kernel file .*missing.cl/],
  [`const m = await queue.map(ints, { blocking: true }); queue.unmap(m); m.at(0)`, 'This mapped memory is gone'],
  [
    `const b = cl.buffer('b', Int32Array, 4); add.setArgs(b, b, 1); b.release(); queue.run(add, { global: 4 })`,
    'which has been released',
  ],
  [
    `await cl.region('a', () => {}, { measured: true }); await cl.region('b', () => {}, { measured: true })`,
    'Only one region',
  ],
]

test('misuse is refused before it reaches the driver, and the workload can go on', async () => {
  const { run, trace } = await bench().run(`
    const queue = cl.queue('q'), program = cl.build('k.cl'), add = program.kernel('add')
    const ints = cl.buffer('ints', Int32Array, 64), floats = cl.buffer('floats', Float32Array, 64)
    ${misuses.map(([code]) => `try { ${code}; console.log('accepted') } catch (error) { console.log(error.message) }`).join('\n')}`)
  expect([run.status, run.error, trace.notes]).toEqual(['complete', undefined, []])
  const messages = run.output.trimEnd().split('\n')
  misuses.forEach(([code, message], index) => expect(messages[index], code).toMatch(message))
})

test("an OpenCL error has its name and the workload's line, and what had finished is kept", async () => {
  const { run, trace, findings } = await bench()
    .run(`const queue = cl.queue('q'), buffer = cl.buffer('b', Int32Array, 64)
    await cl.wait(queue.fill(buffer, 1))
    queue.run(cl.build('k.cl').kernel('add'), { args: [buffer, buffer, 1], global: 64, local: 7 })`)
  expect(run.status).toBe('failed')
  expect(run.error).toMatch(/^w.ts:4: clEnqueueNDRangeKernel of add on "q" failed: CL_INVALID_WORK_GROUP_SIZE/)
  expect(trace.commands.endNs[0]).toBeGreaterThan(0)
  expect(findings.map(({ rule }) => rule)).toContain('api-error')
})

test('a build log names files and lines, through includes and with Windows line ends', async () => {
  const files = {
    'bad é.cl': '\uFEFF/*\r\n#include "absent.h"\r\n*/\r\n#include "part.h"\r\nkernel void k() { second_fault; }\r\n',
    'part.h': '#pragma once\n#include "part.h"\nvoid f() { first_fault; }',
  }
  const { run } = await bench().run(`cl.build('bad é.cl')`, { files })
  expect(run.error).toMatch(/^w.ts:2: bad é.cl did not compile \(CL_BUILD_PROGRAM_FAILURE\)/)
  expect(run.error).toMatch(/part.h:3:\d+: .*first_fault/)
  expect(run.error).toMatch(/bad é.cl:5:\d+: .*second_fault/)
})

test.each([
  [
    `cl.check('sum', Int32Array.of(1, 5, 6), [1, 2, 3])`,
    'The check "sum" failed: element 1 is 5, not 2 (2 of 3 differ).',
  ],
  [`cl.check('near', Float32Array.of(NaN), [1], { tolerance: 9 })`, 'element 0 is NaN, not 1'],
  [
    `cl.thread('t', async () => { await cl.sleep(1); null.x }); await cl.sleep(60000)`,
    'w.ts:2: TypeError: Cannot read',
  ],
  [`await new Promise(() => {})`, 'awaits a promise that nothing is left to settle'],
  [`process.exit(0)`, 'exited early, with status 0'],
  [
    `const q = cl.queue('q'), e = cl.userEvent(); q.marker({ after: [e] }); await cl.thread('t', () => { q.finish(); q.flush() })`,
    'still in a blocking call',
  ],
])('%s fails the run', async (body, message) => {
  const { run } = await bench().run(body)
  expect([run.status, run.error]).toEqual(['failed', expect.stringContaining(message)])
})

test('a mismatch that is on purpose is reported without failing', async () => {
  const { run } = await bench().run(`cl.check('risky', false, { mayFail: true })`, { repeat: 2 })
  expect([run.status, run.checks]).toEqual(['complete', [{ name: 'risky', passed: false, mayFail: true }]])
})

test.each([
  [{ files: { 'w.ts': '\n\nexport default (cl => {' } }, /could not be loaded. w.ts:3: /],
  [{ files: { 'w.ts': 'export const x = 1' } }, /default export must be a function/],
  [{ top: `import { Workload } from 'queuescope'\n` }, /write `import type/],
  [{ top: 'export const params = { size: null }\n' }, /params.size is wrong/],
  [{ top: 'export const params = { size: 1 }\n', params: { sise: 2 } }, /no parameter "sise". It has: size/],
  [{ device: 'no such card' }, /No device matches "no such card". The devices are: 0 /],
])('bad input leaves no run: %j', async (options, message) => {
  const { run, library } = bench()
  const error = await run('', options).catch((thrown) => thrown)
  expect([error instanceof InputError, error.message]).toEqual([true, expect.stringMatching(message)])
  expect(library.list()).toEqual([])
})

test('without a driver the message says what to install, and workloads can still be listed', async () => {
  const empty = join(bench().folder, 'vendors')
  mkdirSync(empty)
  useEnvironment({ OCL_ICD_VENDORS: empty })
  await expect(listDevices()).rejects.toThrow(/OpenCL found no device. .*pocl-opencl-icd/)
  useEnvironment({ QUEUESCOPE_OPENCL: join(empty, 'libOpenCL.so.1') })
  await expect(listDevices()).rejects.toThrow(/is not installed.*pocl-opencl-icd/)
  expect((await listBuiltIns()).map(({ name, description }) => description && name)).toHaveLength(6)
})

test('a module that crashes as it loads takes only its own process with it', async () => {
  const path = writeWorkload(bench().folder, '', { top: 'process.abort()\n' })
  await expect(describeWorkload(path)).rejects.toThrow(/could not be loaded. It crashed \(SIGABRT\)/)
})

test('a workload loads in a CommonJS project', async () => {
  const { folder, run } = bench()
  writeFileSync(join(folder, 'package.json'), '{ "type": "commonjs" }')
  const files = { 'size.js': 'export const size = 3', 'old.js': 'exports.more = 4' }
  const top = `import { size } from './size.js'; import old from './old.js'; `
  expect((await run('console.log(size + old.more)', { top, files })).run.output).toBe('7\n')
})

test('under Electron a buffer that would kill the process is refused', async () => {
  useEnvironment({ QUEUESCOPE_NODE: runtimes.Electron() })
  const { run } = await bench().run(`cl.buffer('large', Uint8Array, 2 ** 30)`, { device: 'cpu' })
  expect([run.status, run.error]).toEqual(['failed', expect.stringMatching(/below 1 GiB|largest buffer/)])
})
