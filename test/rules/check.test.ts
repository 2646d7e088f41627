import { expect, test } from 'vitest'
import { Library } from '../../src/main/library/store/library.ts'
import { commandLine } from '../support/cli.ts'
import { exampleTrace } from '../support/examples.ts'
import { simulate } from '../support/simulate.ts'
import { callUnrecorded } from './faults.ts'
import { addRun } from '../support/add-run.ts'

function withRun(traces, { name = 'sample', status = 'complete' } = {}) {
  const cli = commandLine()
  const library = Library.open(cli.db)
  const origin = { type: 'file', fileName: 'sample', format: 'csv' }
  addRun(
    library,
    { name, origin, status },
    traces.map((trace) => ({ trace })),
  )
  library.close()
  return cli
}

/** A kernel and the read of its output. The race rests on the argument's not being const, so it is a warning. */
const kernelThenRead = ({ ordered, ms = 1 }) =>
  simulate((cl) => {
    const [queue, output] = [cl.queue('work', { outOfOrder: true }), cl.buffer('output')]
    const made = queue.run('make', { writes: [output], ms })
    queue.read(output, { after: [ordered && made], blocking: true })
  })

const statusOf = async (cli, ...options) => (await cli.run(['check', 'last', ...options])).status

test('a correct run passes', async () => {
  const cli = withRun([kernelThenRead({ ordered: true })])
  expect(await cli.run(['check', 'sample'])).toMatchObject({ status: 0, stdout: 'Run 1, sample, passed the check.\n' })
})

test('a warning of a race fails by default, and passes when only errors count', async () => {
  const cli = withRun([kernelThenRead({ ordered: false })], { name: 'two\u001b[2Jways' })
  const { status, stdout } = await cli.run(['check', 'last'])
  expect(status).toBe(1)
  expect(stdout).toMatch(
    /^warning buffer-race\n.*\n {2}Fix: Put the event.*failed the check: 1 finding must be mended\.\n$/s,
  )
  expect(stdout).not.toContain('\u001b')
  expect(await statusOf(cli, '--fail-on', 'error')).toBe(0)
  expect(await cli.json(['check', 'last'])).toMatchObject({
    id: 1,
    passed: false,
    findings: [{ rule: 'buffer-race', severity: 'warning', commands: [0, 1], fails: true }],
  })
})

test('lost time fails only when asked to, and an import says what it could not check', async () => {
  const cli = withRun([await exampleTrace('h100-one-queue-pinned.csv')])
  expect(await statusOf(cli)).toBe(1)
  const { status, stdout } = await cli.run(['check', 'last', '--allow-unchecked'])
  expect(status).toBe(0)
  expect(stdout).toContain('Not failing: warning single-queue')
  expect(stdout).toContain('Races, flushes and hangs were not checked')
  expect(await statusOf(cli, '--allow-unchecked', '--fail-on', 'warning')).toBe(1)
})

test('a run with an unrecorded call fails unless that is allowed, and the reason names the call', async () => {
  const cli = withRun([
    simulate((cl) => {
      callUnrecorded(cl, 'clEnqueueBlurACME')
      cl.queue('work').fill(cl.buffer('data'), { blocking: true })
    }),
  ])
  const { status, stdout } = await cli.run(['check', 'last', '--fail-on', 'error'])
  expect([status, stdout]).toEqual([1, expect.stringMatching(/clEnqueueBlurACME.*--allow-unchecked/s)])
  expect(await cli.json(['check', 'last', '--allow-unchecked'])).toMatchObject({
    passed: true,
    unchecked: [expect.any(String)],
  })
})

test('so does one in which only the nearest pairs were checked', async () => {
  const tangled = simulate((cl) => {
    const [queue, data] = [cl.queue('work', { outOfOrder: true }), cl.buffer('data')]
    const parts = 1100
    for (let part = 0; part < parts; part++) queue.fill(data, { offset: part * 4, size: 4 })
    queue.finish()
    for (let reader = 0; reader < parts; reader++) queue.run('use', { reads: [data] })
    queue.finish()
  })
  const cli = withRun([tangled])
  expect(await cli.json(['check', 'last'])).toMatchObject({
    passed: false,
    unchecked: [expect.stringContaining('nearest pairs')],
  })
  expect(await statusOf(cli, '--allow-unchecked')).toBe(0)
})

test('a race in a repetition that is not shown fails too', async () => {
  const cli = withRun([
    kernelThenRead({ ordered: true, ms: 1 }),
    kernelThenRead({ ordered: true, ms: 2 }),
    kernelThenRead({ ordered: false, ms: 9 }),
  ])
  expect(await cli.json(['check', 'last'])).toMatchObject({
    passed: false,
    repetition: 1,
    findings: [{ rule: 'buffer-race', repetition: 2 }],
  })
  expect((await cli.run(['check', 'last'])).stdout).toContain('In repetition 3.')
  const { stdout } = await cli.run(['show', 'last', '--repetition', '3'])
  expect(stdout).toMatch(/repetition 3 of 3.*buffer-race/s)
})

test('a run that did not complete fails', async () => {
  const { status, stdout } = await withRun([kernelThenRead({ ordered: true })], { status: 'crashed' }).run([
    'check',
    '1',
  ])
  expect(status).toBe(1)
  expect(stdout).toContain('it did not complete (crashed)')
})

test('a run that recorded nothing fails', async () => {
  const { status, stdout } = await withRun([]).run(['check', 'last'])
  expect([status, stdout]).toEqual([1, expect.stringContaining('there is nothing to check')])
})

test('bad usage exits with 2', async () => {
  const cli = withRun([kernelThenRead({ ordered: true })])
  expect(await statusOf(cli, '--fail-on', 'note')).toBe(2)
  expect((await cli.run(['check', 'missing'])).status).toBe(2)
})
