import { expect, test } from 'vitest'
import { shapedTrace } from '../../bench/support/shapes.ts'
import { valueText } from '../../src/core/queries/argument-value.ts'
import { commandDetails } from '../../src/core/queries/details.ts'
import { relationsOf } from '../../src/core/queries/relations.ts'
import { kernelSource } from '../../src/core/queries/source-excerpt.ts'
import { ingested, TestStream } from '../support/stream.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { onlySegment } from '../support/only-segment.ts'

test.each([
  ['float', Float32Array.of(0.1), '0.1'],
  ['double', Float64Array.of(0.1), '0.1'],
  ['half', Uint16Array.of(0xc100), '-2.5'],
  ['int', Int32Array.of(-7), '-7'],
  ['unsigned int', Int32Array.of(-1), '4294967295'],
  ['ulong', BigUint64Array.of(2n ** 64n - 1n), '18446744073709551615'],
  ['float3', Float32Array.of(1, NaN, -Infinity, 99), '(1, NaN, -Infinity)'],
  ['uchar2', Uint8Array.of(1, 255), '(1, 255)'],
  ['float*', BigUint64Array.of(0n), 'NULL'],
  ['struct options', Uint8Array.of(1, 171), 'bytes 01 ab'],
  ['int', Uint8Array.of(1), 'bytes 01'],
])('a %s argument reads as its type', (type, value, text) => {
  expect(valueText(type, new Uint8Array(value.buffer))).toBe(text)
})

const kernels = `// kernel void scale(int old) {
kernel void scale_rows(global float* data) {}

__kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void scale(global float* data, float by) {
  if (by != 1) { data[0] *= by; } /* } */
}
void after() {}`

test('a kernel is found by its definition, not by a comment or a longer name', () => {
  expect(kernelSource({ 'a.cl': kernels }, 'scale')).toMatchObject({
    firstLine: 4,
    lines: kernels.split('\n').slice(3, 7),
  })
  expect(kernelSource({ 'a.cl': kernels }, 'after')).toBeNull()
})

test('the details of a recorded kernel', () => {
  const epoch = 1_798_912_345_678_901_001n
  const stream = new TestStream().describe('device', 1, { id: '0', name: 'Card', type: 'gpu' })
  stream
    .call('clCreateCommandQueue', { device: 1, result: 2 })
    .call('clCreateBuffer', { flags: 1, size: 4096, result: 3 })
  stream.describe('label', 3, { name: 'pixels' }).describe('site', 9, { file: '/src/main.ts', line: '2' })
  stream
    .call('clCreateUserEvent', { result: 5 })
    .kernel(4, 'scale', ['global float* data', 'float by', 'local int* scratch'])
  stream.call('clSetKernelArg', { kernel: 4, index: 0, size: 8, value: [3] })
  stream.call('clSetKernelArg', { kernel: 4, index: 1, size: 4, value: [0x40200000] })
  stream.call('clSetKernelArg', { kernel: 4, index: 2, size: 256 })
  stream.call('clEnqueueNDRangeKernel', {
    queue: 2,
    kernel: 4,
    dimensions: 2,
    global: [64, 16],
    local: [8, 8],
    waits: [5],
    result: 6,
    site: 9,
  })
  stream.times(6, { queued: epoch, submit: epoch + 3n, start: epoch + 10n, end: epoch + 111n })

  const details = commandDetails(sourceOf(ingested(stream)), 0, { 'main.ts': 'one\ntwo\nthree', 'a.cl': kernels })
  expect(details.stages.map((stage) => stage.ns)).toEqual([3, 7, 101])
  expect(details.stamps).toContainEqual({ name: 'end', value: '1798912345678901112' })
  expect(details.call).toMatchObject({ name: 'clEnqueueNDRangeKernel', durationNs: 100, site: 'main.ts:2' })
  expect(details.launch).toMatchObject({ global: [64, 16], local: [8, 8] })
  expect(details.launch.arguments.map(Object.values)).toEqual([
    ['data', 'global float*', 'pixels (4 KiB)'],
    ['by', 'float', '2.5'],
    ['scratch', 'local int*', '256 B of local memory'],
  ])
  expect(details.memory).toMatchObject([{ name: 'pixels', mode: 'reads, may write', range: null }])
  expect(details.waits.links).toEqual([{ command: null, name: 'user event 0' }])
  expect(details.sources.map(({ file, markedLine }) => [file, markedLine])).toEqual([
    ['main.ts', 2],
    ['a.cl', 4],
  ])
})

test('the neighbours of a kernel in a double-buffered pipeline', () => {
  const trace = shapedTrace('dense', 18)
  const { after, before, data } = relationsOf(onlySegment(trace), 7)
  const notes = ({ links }) => Object.fromEntries(links.map(({ command, note }) => [command, note]))
  expect(notes(after)).toEqual({ 2: 'wait list', 4: 'queue order', 6: 'wait list' })
  expect(notes(before)).toEqual({ 8: 'wait list', 10: 'queue order', 12: 'wait list' })
  expect(notes(data)).toMatchObject({ 2: 'read output 0', 6: 'wrote input 0' })
})
