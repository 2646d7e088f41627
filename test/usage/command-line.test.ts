import Sqlite from 'better-sqlite3'
import { sum } from 'd3'
import Papa from 'papaparse'
import { expect, test } from 'vitest'
import { programs } from '../capture/support.ts'
import { commandLine } from '../support/cli.ts'
import { eventually } from '../support/waiting.ts'

const compile = programs()

test('a captured program tells its wall time, builds, kernels and memory, in every form', async () => {
  const { run, json, db } = commandLine()
  expect((await run(['capture', '--', compile('builds')])).status).toBe(0)

  const { wall, memory, findings } = await json(['show', 'last'])
  expect(sum(Object.values(wall.parts))).toBe(wall.totalNs)
  // The program sleeps this long before its first call, and after its last.
  expect(Math.min(wall.parts.startUpNs, wall.parts.hostNs)).toBeGreaterThan(90e6)
  expect(memory).toMatchObject([{ device: expect.any(String), peakBytes: 5120, unreleasedBytes: 1024 }])
  expect(findings.find(({ rule }) => rule === 'api-error').message).toMatch(/said: error: line 1:\d+: .*'oops'/)

  const builds = (await json(['stats', 'last', '--by', 'build'])).rows
  expect(
    builds.map(({ name, count, options, kernels, error }) => [name, count, options, kernels.join(), error]).sort(),
  ).toEqual([
    ['clBuildProgram', 1, '', '', 'CL_BUILD_PROGRAM_FAILURE'],
    ['clBuildProgram', 2, '-cl-mad-enable', 'add', null],
    ['clCompileProgram', 1, '-DPART', '', null],
    ['clLinkProgram', 1, '', 'linked', null],
  ])
  expect((await run(['stats', 'last', '--by', 'build'])).stdout).toMatch(
    /Log of the failed clBuildProgram \(builds\.c:\d+\)\n.*oops/,
  )

  const [kernel] = (await json(['stats', 'last'])).rows
  expect(kernel).toMatchObject({ name: 'add', count: 2, share: 1 })
  expect(kernel.limits.maxWorkGroupSize).toBeGreaterThan(0)
  expect(kernel.launches).toContainEqual({ global: [256], local: [32], count: 1 })
  const { data } = Papa.parse((await run(['stats', 'last', '--csv'])).stdout.trim(), { header: true })
  expect(data).toMatchObject([{ name: 'add', totalNs: `${kernel.totalNs}`, global: '256' }])

  const sql = new Sqlite(db, { readonly: true })
  expect(sql.prepare('SELECT global_size, local_size FROM commands ORDER BY id').raw().all()).toEqual([
    ['256', '32'],
    ['256', null],
  ])
  sql.close()

  expect((await run(['stats', 'last', '--by', 'region'])).stdout).toBe('No regions in the whole run.\n')
  expect(await run(['stats', 'last', '--range', '900s..901s'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('outside the run'),
  })
})

test('a run that is still recording has statistics of what has been read', async () => {
  const { start, run } = commandLine()
  const capture = start(['capture', '--', compile('endings'), 'finish', 'hang'])
  await eventually(async () => (await run(['stats', 'last', '--by', 'queue'])).stdout).toMatch(
    /^Queues .*so far\n.*\nqueue 0 +11 /,
  )
  capture.child.kill('SIGINT')
  await capture.ended
})

test('a workload tells its build and the limits of its kernels', async () => {
  const { run, json } = commandLine()
  expect((await run(['run', 'ping-pong', '--repeat', 1, '--warmup', 0])).status).toBe(0)
  const [build] = (await json(['stats', 'last', '--by', 'build', '--scope', 'run'])).rows
  const [kernel] = (await json(['stats', 'last'])).rows
  expect(build.kernels).toContain(kernel.name)
  expect(kernel.limits.preferredMultiple).toBeGreaterThan(0)
})
