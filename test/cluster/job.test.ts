import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { rankList } from '../../src/core/trace/ranks.ts'
import { runText } from '../../src/main/cli/run-report.ts'
import { exportRun } from '../../src/main/library/formats/export.ts'
import { openRun } from '../../src/main/library/open.ts'
import { importPath } from '../../src/main/record/capture/import-job.ts'
import { placeOf } from '../../src/main/record/stream/identity.ts'
import { scratchLibrary } from '../store/support.ts'
import { commandLine, scratchFolder } from '../support/cli.ts'
import { importedJob, jobFolder } from './support.ts'

const summaryOf = async (plans) => (await importedJob(plans)).open.summary()
const alike = (count, plan = {}) => Array.from({ length: count }, () => plan)

test.each([
  [{ OMPI_COMM_WORLD_RANK: '5', OMPI_COMM_WORLD_SIZE: '8', SLURM_PROCID: '1', SLURM_STEP_NUM_TASKS: '2' }, 5],
  [{ PMI_RANK: '3', PMI_SIZE: '4' }, 3],
  [{ SLURM_PROCID: '0', SLURM_STEP_NUM_TASKS: '2' }, 0],
  [{ SLURM_PROCID: '0', SLURM_NTASKS: '8' }, undefined],
  [{ PMI_RANK: '0', PMI_SIZE: '1' }, undefined],
  [{ PMI_RANK: '4', PMI_SIZE: '4' }, undefined],
])('%j is rank %s', (variables, rank) => expect(placeOf(variables)?.rank).toBe(rank))

test('ranks are named in ranges', () => {
  expect([[2], [1, 0], [9, 0, 4, 5, 6, 7, 8]].map(rankList)).toEqual(['rank 2', 'ranks 0 and 1', 'ranks 0 and 4 to 9'])
})

test('hosts that booted weeks apart share one axis, and no device', async () => {
  const { open } = await importedJob([{ host: 0 }, { host: 39, startNs: 3e6 }])
  expect(open.header.endNs).toBeLessThan(11e6)
  const [first, second] = open.summary().devices
  expect([first.label, second.label]).toEqual(['Rank 0 on node0, GPU', 'Rank 1 on node39, GPU'])
  expect(second.startNs - first.startNs).toBe(3e6)
  expect(open.header.notes).toEqual([expect.stringContaining('The 2 hosts are joined by their wall clocks')])
})

test('serial ranks that share a device are each serial, also after an export', async () => {
  const { library, run, open } = await importedJob([{ host: 0 }, { host: 0, startNs: 1e5 }])
  expect(open.header.queues.map(({ name }) => name)).toEqual(['rank 0 queue 0', 'rank 1 queue 0'])
  expect(open.summary().ranks).toMatchObject(
    [0, 1].map((rank) => ({ rank, host: 'node0', verdict: 'serial', devices: [{ overlapNs: 0 }] })),
  )
  for (const extension of ['qscope', 'json', 'csv']) {
    const path = join(scratchFolder(), `job.${extension}`)
    await exportRun(library, run, path)
    const again = openRun(library, await importPath(library, path)).summary()
    expect(again.devices.map(({ verdict }) => verdict)).toEqual(['serial', 'serial'])
    if (extension !== 'csv') expect(again.ranks).toHaveLength(2)
  }
})

test("the recorder's time in one rank is not added to that in the others", async () => {
  const inflationIn = async (rankCount, callNs) => {
    const { headline, remarks } = await summaryOf(alike(rankCount, { steps: 40, costs: { callNs } }))
    return [headline, ...remarks].join(' ').match(/inflate these figures.*profiler's/)?.[0]
  }
  expect(await inflationIn(2, 50e3)).toMatch(/by about 2\d%/)
  expect(await inflationIn(16, 50e3)).toBe(await inflationIn(2, 50e3))
  expect(await inflationIn(16, 5e3)).toBeUndefined()
})

test("the chart opens on the slowest rank's own iterations, though the ranks are not in step", async () => {
  const { library, run } = await importedJob([
    { steps: 200 },
    { steps: 200, stepNs: 9e5, relaxNs: 8e5, startNs: 900e6 },
  ])
  expect(runText(library, run, {})).toMatch(/Rank 1 on node1 is the slowest.*of 200:\nRank 1 .*rank 1 queue 0 +│.*█/s)
})

describe('the balance', () => {
  test('in lockstep, the busiest rank leads with its kernel, and those that wait for it are not blamed', async () => {
    const { headline, slowestRank, findings } = await summaryOf(
      [{ relaxNs: 2e6 }, { relaxNs: 2e6 }, { relaxNs: 9.8e6 }, { relaxNs: 2e6 }].map((plan) => ({
        ...plan,
        stepNs: 1e7,
        steps: 20,
      })),
    )
    expect(slowestRank).toBe(2)
    expect(headline).toMatch(
      /^Rank 2 on node2 is the slowest of 4: its device works for 197 ms, 4.8 times the median rank's, with 156 ms more in "relax"\./,
    )
    expect(findings.map(({ rule }) => rule)).not.toContain('host-bound')
  })

  test('a rank that ends last leads, with the wait that made it so', async () => {
    const { slowestRank, balance, headline } = await summaryOf([{ relaxNs: 3e5 }, { stepNs: 2e6 }, {}])
    expect([slowestRank, balance]).toMatchObject([1, { by: 'end', where: { type: 'wait', excessNs: 7e6 } }])
    expect(headline).toContain("ends 6.9 ms after the median rank, with 7 ms more in the host's own code.")
  })

  test('a clock that is ahead, a late start and untimed stretches blame nobody', async () => {
    const { balance, headline, ranks } = await summaryOf([
      {},
      { skewNs: 5e9 },
      { startNs: 4e6 },
      { untimed: (step) => step % 4 === 2 },
    ])
    expect([balance.even, ranks.map(({ workNs }) => workNs)]).toEqual([true, alike(4, 2_080_000)])
    expect(headline).toMatch(/^The 4 ranks are in balance/)
  })
})

test('one problem on 64 ranks is one finding', async () => {
  const atEnd = (stream) => {
    stream.call('clCreateCommandQueue', { device: 1, result: 8 })
    for (const queue of [2, 8])
      stream.call('clEnqueueFillBuffer', { queue, memory: 3, size: 64, result: 20 + queue, site: 9 })
    stream.call('clFlush', { queue: 2, error: -36, site: 9 })
    for (const queue of [2, 8]) stream.call('clFinish', { queue }).times(20 + queue, {})
  }
  const { findings } = await summaryOf(alike(64, { atEnd, stepNs: 1e7 }))
  const rules = findings.map(({ rule }) => rule)
  expect(rules).toEqual([...new Set(rules)])
  expect(findings).toContainEqual(expect.objectContaining({ rule: 'buffer-race', count: 64 }))
  expect(findings).toContainEqual(expect.objectContaining({ rule: 'api-error', count: 64 }))
  expect(findings.find(({ rule }) => rule === 'host-bound').message).toContain('in ranks 0 to 63')
})

test('the heat map has each rank’s busy time, and shows no untimed stretch as idle', async () => {
  const { open } = await importedJob([{ relaxNs: 9e5 }, { untimed: (step) => step === 4 }])
  const { rows, startNs, endNs } = open.rankActivity(wholeRun)
  const busyNs = (rows[0].busy.reduce((sum, percent) => sum + percent) / 100 / rows[0].busy.length) * (endNs - startNs)
  expect(busyNs / (8 * 9.6e5)).toBeCloseTo(1, 2)
  expect(rows.map(({ busy }) => busy.includes(-1))).toEqual([false, true])
})

describe('a folder', () => {
  test('names the ranks that are missing or cut short, and keeps what they did', async () => {
    const crashed = { outcome: { status: 'crashed', error: 'The program was ended by SIGSEGV.' }, steps: 4 }
    const cli = commandLine()
    const document = await cli.json(['import', jobFolder([{}, null, { outcome: null }, crashed, null])])
    expect(document).toMatchObject({ status: 'crashed', commandCount: 60, ranks: [0, 2, 3].map((rank) => ({ rank })) })
    expect(document.error).toMatch(
      /^Cut short, rank 3: the program was ended by SIGSEGV. Cut short, rank 2: the end was not seen/,
    )
    expect(document.notes[0]).toContain('missing ranks 1 and 4')
    const { rows } = await cli.json(['stats', 'last', '--by', 'rank'])
    expect(rows.map(({ rank, host, totalNs }) => [rank, host, totalNs]).at(-1)).toEqual([3, 'node3', 1_040_000])
  })

  test('that was used twice gives the newer job alone', async () => {
    const folder = jobFolder(alike(3))
    const { run, open } = await importedJob(alike(3, { steps: 5 }), { folder, startedAt: '2027-01-05T00:00:00.000Z' })
    expect([run.commandCount, open.header.notes]).toEqual([
      45,
      expect.arrayContaining([expect.stringContaining('3 recordings of other jobs')]),
    ])
  })

  test('that is empty or damaged is refused, and leaves no run', async () => {
    const [library, folder] = [scratchLibrary(), scratchFolder()]
    await expect(importPath(library, folder)).rejects.toThrow('holds no recording')
    writeFileSync(join(folder, 'capture.json'), '{"version":1}')
    await expect(importPath(library, folder)).rejects.toThrow('capture.json is damaged')
    expect(library.list()).toEqual([])
  })
})
