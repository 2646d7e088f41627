import { execFile, execFileSync } from 'node:child_process'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { programs } from '../capture/support.ts'
import { cliEntry, commandLine } from '../support/cli.ts'
import { eventually } from '../support/waiting.ts'

const compile = programs()
const mpiFlags = (part) =>
  execFileSync('mpicc', [`--showme:${part}`], { encoding: 'utf8' })
    .trim()
    .split(/\s+/)
const halo = () => compile('halo', ['-g', ...mpiFlags('compile'), ...mpiFlags('link')])
const onOwnHost = join(import.meta.dirname, 'on-own-host.sh')

/** Over loopback only, and kind to a machine with fewer cores than ranks. */
const mpirun = (ranks) => [
  ...`mpirun -n ${ranks} --allow-run-as-root --oversubscribe --bind-to none --mca mpi_yield_when_idle 1`.split(' '),
  ...'--mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo'.split(' '),
]

function launch(cli, ranks, ...command) {
  const [program, ...options] = mpirun(ranks)
  const capture = [
    process.execPath,
    cliEntry,
    '--db',
    cli.db,
    'capture',
    '--timing',
    'all',
    '--into',
    'job',
    '--',
    ...command,
  ]
  return promisify(execFile)(program, [...options, onOwnHost, ...capture], { cwd: cli.folder })
}

test('a halo exchange on four hosts becomes one run', async () => {
  const cli = commandLine()
  expect(await launch(cli, 4, halo(), '12')).toEqual({ stdout: '', stderr: '' })
  expect(readdirSync(cli.folder)).toEqual(['job'])
  const { status, ranks } = await cli.json(['import', 'job'])
  expect(status).toBe('complete')
  expect(ranks).toMatchObject([0, 1, 2, 3].map((rank) => ({ rank, host: `node${rank}`, commandCount: 73 })))
  // The hosts booted ten days apart.
  expect(Math.max(...ranks.map(({ startNs }) => startNs))).toBeLessThan(3600e9)
})

// As `halo 12 2` once ran. Which rank of a live job is the slowest depends on the machine's load.
test('a recording of it with a slow rank names that rank and its kernel', async () => {
  const recorded = join(import.meta.dirname, '../fixtures/pocl/halo-slow-rank.qscope')
  const { headline, ranks, slowestRank, loops } = await commandLine().json(['import', recorded])
  expect([slowestRank, loops[0].iterations]).toEqual([2, 12])
  expect(ranks.map(({ verdict }) => verdict)).toEqual(Array(4).fill('serial'))
  expect(headline).toMatch(/^Rank 2 on node2 is the slowest of 4: .* more in "relax"\./)
})

test('killing one rank loses nothing of it, nor of the others', async () => {
  const cli = commandLine()
  await expect(launch(cli, 3, halo(), '8', '-1', '1')).rejects.toMatchObject({ code: 137 })
  const { status, error, ranks } = await cli.json(['import', 'job'])
  expect([status, error]).toEqual([
    'crashed',
    expect.stringMatching(/^Cut short, rank 1: the program was ended by SIGKILL/),
  ])
  // It died in its fifth step, which the others had at least reached.
  expect(ranks[1].commandCount).toBe(1 + 4 * 6 + 4)
  for (const { commandCount } of ranks) expect(commandCount).toBeGreaterThanOrEqual(1 + 3 * 6 + 4)
})

test('capturing the launcher gives the same ranks', async () => {
  const cli = commandLine()
  await cli.run(['capture', '--', ...mpirun(2), onOwnHost, halo(), 4])
  const { status, ranks } = await cli.json(['show', 'last'])
  expect([status, ranks]).toMatchObject([
    'complete',
    [0, 1].map((rank) => ({ rank, host: `node${rank}`, commandCount: 25 })),
  ])
})

test('ranks keep their work through the SIGTERM and the SIGKILL of a time limit', async () => {
  const cli = commandLine()
  const program = compile('endings')
  const ranks = ['hang', 'stubborn'].map((end, rank) =>
    cli.start(['capture', '--into', 'job', '--', program, 'finish', end], {
      env: { SLURM_PROCID: rank, SLURM_STEP_NUM_TASKS: 2 },
      detached: true,
    }),
  )
  for (const { seen } of ranks) await eventually(() => seen.stdout).toContain('hanging')
  for (const { child } of ranks) process.kill(-child.pid, 'SIGTERM')
  expect(await ranks[0].ended).toMatchObject({ status: 143, stderr: '' })
  process.kill(-ranks[1].child.pid, 'SIGKILL')
  await ranks[1].ended
  expect(existsSync(cli.db)).toBe(false)
  expect(await cli.json(['import', 'job'])).toMatchObject({
    status: 'interrupted',
    commandCount: 22,
    error: expect.stringMatching(/rank 1: the end was not seen.* rank 0: the program was told to stop/),
  })
})
