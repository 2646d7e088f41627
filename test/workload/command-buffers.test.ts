// scripts/test-drivers repeats this file on other drivers.
import { expect, test } from 'vitest'
import { failsCheck } from '../../src/core/analysis/rules/gate.ts'
import { kindNames } from '../../src/core/trace/model.ts'
import { detailsOf } from '../capture/extension-cases.ts'
import { namesOf, timedCount } from '../capture/support.ts'
import { bench, column } from './support.ts'

const setUp = (options = '') => `const queue = cl.queue('main', { ${options} }), add = cl.build('k.cl').kernel('add')
  const [a, b, c] = ['a', 'b', 'c'].map((name) => cl.buffer(name, Int32Array, 64)), back = new Int32Array(64)
  const step = queue.commandBuffer()
`
const failures = (findings) => findings.filter((finding) => failsCheck(finding))

test('each replay is one timed command, and keeps the arguments that were recorded', async () => {
  const { run, trace, findings } = await bench().run(
    `${setUp()}step.run(add, { args: [a, b, 1], global: 64 })
    step.run(add, { args: [b, a, 10], global: 32, local: 8, offset: 32 })
    step.finalize()
    add.setArgs(c, c, 0)
    queue.fill(a, 0)
    for (let i = 0; i < 3; i++) queue.replay(step)
    await queue.read(a, back, { blocking: true })
    cl.check('added', back, (i) => (i < 32 ? 0 : 33))`,
    { warmup: 1 },
  )
  expect([run.status, run.error, run.checks.length, failures(findings)]).toEqual(['complete', undefined, 1, []])
  expect(namesOf(trace, 'commands').slice(1, -1)).toEqual(Array(3).fill('command buffer: add'))
  expect(namesOf(trace, 'calls')).toContain('clFinalizeCommandBufferKHR')
  expect([timedCount(trace), trace.has.everyCall]).toEqual([5, true])
  expect(column(trace.replays, 'startsAtMarker')).toEqual([1, 1, 1])
  expect(detailsOf(trace)[3].replay.commands).toMatchObject([
    { size: '64 work-items', memory: ['reads a', 'reads, may write b'] },
    { size: expect.stringContaining('32 work-items'), memory: ['reads b', 'reads, may write a'] },
  ])
})

test('transfers are recorded with their bytes', async () => {
  const { run, trace } = await bench().run(`${setUp()}
    const [left, right] = ['left', 'right'].map((name) => cl.image(name, Int32Array, { size: [2, 2] }))
    step.fill(a, 5)
    step.copy(a, b)
    step.fillImage(left, [7, 7, 7, 7])
    step.copyImage(a, left, { region: [2, 1] })
    step.copyImage(left, right)
    step.copyImage(right, c, { bufferOffset: 4 })
    step.copyRect(c, b, { region: [16], source: { origin: [4] } })
    queue.replay(step.finalize())
    await queue.read(b, back, { blocking: true })
    cl.check('moved', back, (i) => (i >= 8 && i < 16 ? 7 : 5))`)
  expect([run.status, run.error, run.checks.length]).toEqual(['complete', undefined, 1])
  const [{ kind, bytes }] = detailsOf(trace)
  expect([kindNames[kind], bytes]).toEqual(['copy', 256 + 256 + 64 + 32 + 64 + 64 + 64])
})

test.each([
  ['a sync point', '', 'after: [undefined, filled]', []],
  ['a barrier', 'step.barrier()', '', []],
  ['nothing', '', '', [{ rule: 'buffer-race', message: expect.stringMatching(/^Within command buffer #0/) }]],
])('on an out-of-order queue, with %s between a fill and its reader', async (_, between, after, expected) => {
  const { run, findings } = await bench().run(`${setUp('outOfOrder: true')}const filled = step.fill(a, 1)
    ${between}
    step.run(add, { args: [a, b, 1], global: 64, ${after} })
    queue.replay(step.finalize())`)
  expect([run.status, run.error]).toEqual(['complete', undefined])
  expect(failures(findings)).toMatchObject(expected)
})

test.each([
  ['step.fill(a, 0); queue.replay(step)', /finalize\(\) before it is replayed/],
  ['step.fill(a, 0); step.finalize().fill(a, 1)', /has been finalized/],
  ['step.fill(a, 0, { after: [queue.marker()] })', /"after" takes what its own earlier commands returned/],
  ["step.fill(a, 0); cl.queue('other').replay(step.finalize())", /Only "main" can replay/],
])('%s is refused', async (calls, message) => {
  const { run } = await bench().run(setUp() + calls)
  expect(run).toMatchObject({ status: 'failed', error: expect.stringMatching(message) })
})
