import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Library } from '../../src/main/library/store/library.ts'
import { traceOf } from '../queries/traces.ts'
import { commandLine } from '../support/cli.ts'
import { examplePath } from '../support/examples.ts'
import { addRun } from '../support/add-run.ts'

/** A set-up kernel of a millisecond, then a region `loop` with one of `loopNs`, give or take 0.4%. */
function store(db, name, loopNs, status = 'complete') {
  const repetitions = [0.996, 1.004, 1, 0.998, 1.002].map((noise) => {
    const rows = [
      { kind: 'kernel', name: 'init', start: 0, ns: 1e6 },
      { kind: 'kernel', name: 'step\x1b[2J', start: 1e6, ns: Math.round(loopNs * noise) },
    ]
    const loop = {
      name: 'loop',
      measured: false,
      thread: 0,
      startNs: 1e6,
      endNs: 1e6 + loopNs,
      firstCommand: 1,
      endCommand: 2,
    }
    return { trace: { ...traceOf(rows), regions: [loop] } }
  })
  const library = Library.open(db)
  addRun(library, { name, status, origin: { type: 'file', fileName: name, format: 'csv' } }, repetitions)
  library.close()
}

test('the H100 runs have one repetition each: inconclusive, with the ratio and the reason', async () => {
  const { run, json, folder } = commandLine()
  for (const name of ['one-queue', 'three-queues'])
    await run(['import', examplePath(`h100-${name}-pinned.csv`), '--name', name])
  const comparison = await json(['compare', 'one-queue', 'last'])
  expect(comparison).toMatchObject({
    verdict: 'inconclusive',
    doubt: 'too-few',
    spanRatio: 25927712 / 45226752,
    spanInterval: null,
    wallRatio: null,
  })
  expect(comparison.sentence).toMatch(/1\.74× faster: overlap rose from 0% to 96%, .*`single-queue` is gone\.$/)
  expect(comparison.figures).toContainEqual({ name: 'overlap', firstNs: 0, secondNs: 14229536, ratio: null })
  expect(comparison.transfers.map(({ name, first, second }) => [name, first.count, second.count])).toEqual([
    ['To device', 12, 12],
    ['From device', 12, 12],
  ])

  const shown = await run(['compare', 1, 2, '-o', 'report.md'])
  expect([shown.status, shown.stdout.split('\n')[0]]).toEqual([0, comparison.sentence])
  expect(readFileSync(join(folder, 'report.md'), 'utf8')).toContain('overlap rose from 0% to 96%')
  expect(await run(['compare', 1, 2, '--fail-if-slower', 5])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('inconclusive'),
  })
})

test('verdicts, scopes and the gate on runs with repetitions', async () => {
  const { run, json, db } = commandLine()
  store(db, 'before', 1e6)
  store(db, 'after', 1.2e6)
  store(db, 'broken', 0.5e6, 'crashed')
  expect(await json(['compare', 'before', 'after'])).toMatchObject({ verdict: 'slower', spanRatio: 1.1 })
  expect(await json(['compare', 'before', 'after', '--scope', 'loop'])).toMatchObject({
    spanRatio: 1.2,
    kernels: [{ ratio: 1.2 }],
  })
  expect(await json(['compare', 'before', 'before', '--fail-if-slower', '1%'])).toMatchObject({
    verdict: 'no-change',
    gate: { passed: true },
  })

  const gate = (other, limit) => run(['compare', 'before', other, '--fail-if-slower', limit])
  const passed = await gate('after', 15)
  expect(passed).toMatchObject({ status: 0, stderr: expect.stringContaining('Gate passed') })
  expect(passed.stdout).not.toContain('\x1b')
  expect(await gate('after', 5)).toMatchObject({ status: 1, stderr: expect.stringContaining('over the limit') })
  expect(await gate('broken', 50)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('run 3 did not complete (crashed)'),
  })
})

test('bad usage exits with 2, names its cause and prints no result', async () => {
  const { run, db } = commandLine()
  store(db, 'only', 1e6)
  for (const [args, cause] of [
    [[1, 9], 'no run "9"'],
    [[1, 1, '--scope', 'nowhere'], 'Run 1: This run has no region "nowhere"'],
    [[1, 1, '--fail-if-slower', 'five'], 'Give a percentage'],
    [[1, 1, '-o', 'out.csv'], '.html'],
  ]) {
    expect(await run(['compare', ...args, '--json'])).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(cause),
    })
  }
})
