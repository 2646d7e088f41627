// scripts/test-drivers repeats this file on other drivers.
import { expect, test } from 'vitest'
import { kindNames, MemoryType } from '../../src/core/trace/model.ts'
import { bench, column } from './support.ts'

const files = {
  'shift.cl': `kernel void shift(read_only image2d_t in, write_only image2d_t out, sampler_t sampler) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, sampler, at + (int2)(1, 0)));
  }`,
}
const images = `const queue = cl.queue('main')
  const [a, b] = ['a', 'b'].map((name) => cl.image(name, Uint8Array, { size: [4, 2], normalized: true }))
  const shift = cl.build('shift.cl').kernel('shift')
  const pixels = Uint8Array.from({ length: 32 }, (_, i) => i >> 2)
`
const kindsOf = (trace) => column(trace.commands, 'kind').map((kind) => kindNames[kind])
const faults = (findings) => findings.filter(({ rule }) => /race|mapped/.test(rule)).map(({ rule }) => rule)

test('an image filter gives the right pixels, and each command its bytes', async () => {
  const { run, trace, findings } = await bench().run(
    `${images}const buffer = cl.buffer('flat', Uint8Array, 32), back = new Uint8Array(32)
    queue.writeImage(a, pixels)
    queue.run(shift, { args: [a, b, cl.sampler()], global: [4, 2] })
    queue.fillImage(b, [1, 1, 1, 1], { region: [1, 1] })
    queue.copyImage(b, a, { sourceOrigin: [0, 0], targetOrigin: [0, 1], region: [2, 1] })
    queue.copyImage(b, buffer)
    queue.copyImage(buffer, b)
    await queue.readImage(b, back, { blocking: true })
    cl.check('shifted', back, (i) => [255, 2, 3, 3, 5, 6, 7, 7][i >> 2])
    await queue.readImage(a, back, { blocking: true })
    cl.check('copied', back, (i) => [0, 1, 2, 3, 255, 2, 6, 7][i >> 2])`,
    { files },
  )
  expect([run.status, run.error, run.checks.length]).toEqual(['complete', undefined, 2])
  expect(kindsOf(trace)).toEqual(['write', 'kernel', 'fill', 'copy', 'copy', 'copy', 'read', 'read'])
  expect(column(trace.commands, 'bytes')).toEqual([32, NaN, 4, 8, 32, 32, 32, 32])
  expect(column(trace.memories, 'type').filter((type) => type === MemoryType.image)).toHaveLength(2)
  expect(faults(findings)).toEqual([])
})

test('a race on an image is found', async () => {
  const { findings } = await bench().run(
    `${images}cl.queue('other').writeImage(a, pixels)
    queue.run(shift, { args: [a, b, cl.sampler()], global: [4, 2] })`,
    { files },
  )
  expect(findings.find(({ rule }) => rule === 'buffer-race').message).toContain('"a"')
})

const svm = `const queue = cl.queue('main'), add = cl.build('k.cl').kernel('add')
  const [a, b] = ['a', 'b'].map((name) => cl.svm(name, Int32Array, 64))
`

test('SVM is mapped, filled, copied and given to kernels', async () => {
  const { run, trace, findings } = await bench().run(`${svm}const back = new Int32Array(64)
    await queue.mapSvm(a, { access: 'overwrite', blocking: true })
    a.fill((i) => i)
    queue.unmapSvm(a)
    queue.fillSvm(b, 7)
    queue.run(add, { args: [a, b.part(32), 100], global: 32 })
    await queue.copySvm(b, back, { blocking: true })
    cl.check('added', back, (i) => (i < 32 ? 7 : i + 68))`)
  expect([run.status, run.error, run.checks.length]).toEqual(['complete', undefined, 1])
  expect(kindsOf(trace)).toEqual(['map', 'unmap', 'fill', 'kernel', 'read'])
  expect(faults(findings)).toEqual([])
})

test('a race on SVM is found', async () => {
  const { findings } = await bench().run(`${svm}cl.queue('other').fillSvm(a, 1)
    queue.run(add, { args: [a, b, 1], global: 64 })`)
  expect(findings.find(({ rule }) => rule === 'buffer-race').message).toContain('"a"')
})

test.each([
  ['queue.writeImage(a, new Uint8Array(31))', /32 elements from offset 0 do not fit in the host memory/],
  ['queue.writeImage(a, new Float32Array(32))', /The image "a" is a Uint8Array, but the host memory is a Float32Array/],
  ['queue.fillImage(a, [0, 0, 0, 0], { origin: [3], region: [2] })', /does not fit in the image "a"/],
  ["shift.setArg(0, cl.buffer('flat', Uint8Array, 32))", /takes an image of 2 dimensions, not the buffer "flat"/],
  ['shift.setArgs(a, b, cl.sampler()); a.release(); queue.run(shift, { global: [4, 2] })', /has been released/],
  ["cl.image('c', Float32Array, { size: [2], normalized: true })", /Only an image of 8-bit or 16-bit/],
  ["queue.copySvm(new Int32Array(9), cl.svm('s', Int32Array, 8))", /do not fit in the SVM "s"/],
])('%s is refused', async (call, message) => {
  const { run } = await bench().run(images + call, { files })
  expect(run).toMatchObject({ status: 'failed', error: expect.stringMatching(message) })
})
