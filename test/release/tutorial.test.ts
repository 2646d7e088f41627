import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { commandLine, repositoryRoot } from '../support/cli.ts'
import { examplePath } from '../support/examples.ts'

const folder = join(repositoryRoot, 'docs/tutorial')
const page = readFileSync(`${folder}.md`, 'utf8')
const oneLine = (text) => text.replace(/\s+/g, ' ').trim()

/** The page's commands that start with `program`, each with what it is said to print. */
const sessionsOf = (program) =>
  [...page.matchAll(new RegExp(`^\\$ ${program} (.*)\\n((?:(?!\\$ |\`\`\`).*\\n)*)`, 'gm'))].map(
    ([, line, output]) => ({
      args: line.split(' '),
      output,
    }),
  )

async function withRecordedRuns() {
  const cli = commandLine()
  for (const name of ['serial', 'pinned', 'race', 'pipeline', 'fused'])
    await cli.run(['import', join(folder, `${name}.qscope`)])
  await cli.run(['import', examplePath('h200-heat-simulation-loop.qscope'), '--name', 'heat'])
  return cli
}

test('the programs compile without a warning, as the page says', () => {
  const builds = sessionsOf('cc')
  expect(builds).toHaveLength(6)
  const output = join(commandLine().folder, 'program')
  for (const { args } of builds) execFileSync('cc', [...args, '-Wall', '-Werror', '-o', output], { cwd: folder })
})

test('the recorded runs give the output that the page shows', async () => {
  const { run } = await withRecordedRuns()
  const sessions = sessionsOf('queuescope')
  expect(sessions).toHaveLength(12)
  for (const { args, output } of sessions) {
    const { stdout } = await run(args[0] === 'capture' ? ['show', args.at(-1).slice('./'.length)] : args)
    const excerpts = output.replace(/^(12 frames|1000 steps).*/, '').split('[…]')
    for (const excerpt of excerpts) expect(oneLine(stdout)).toContain(oneLine(excerpt))
  }
})

test('a loop that pinning made faster is not called slower for its set-up', async () => {
  const { json, run } = await withRecordedRuns()
  const unasked = await json(['compare', 'serial', 'pipeline'])
  expect(unasked).toMatchObject({ verdict: 'faster', wholeRuns: { verdict: 'slower' } })
  expect(unasked.sentence).toMatch(/^The loop is 9\.54× faster.* For the whole runs, .* the span went from/)
  const whole = await json(['compare', 'serial', 'pipeline', '--scope', 'run'])
  expect(whole).toMatchObject({ verdict: 'slower', spanRatio: unasked.wholeRuns.spanRatio })
  expect(whole.sentence).toContain('The loop is 9.54× faster')
  // The serial program's wall time covers more than its main phase, so it has none to compare.
  const main = await json(['compare', 'serial', 'pipeline', '--scope', 'main-phase'])
  expect(main).toMatchObject({ verdict: 'faster', spanRatio: unasked.spanRatio, wallRatio: null, notes: [] })
  expect((await json(['compare', 'pipeline', 'serial'])).sentence).toMatch(/^The loop is 9\.54× slower/)
  // Unless it is given a scope, a gate lets neither the loop nor the set-up get slower.
  const gate = async (...args) => (await run(['compare', ...args, '--fail-if-slower', '5'])).status
  expect([await gate('pipeline', 'serial'), await gate('serial', 'pipeline')]).toEqual([1, 1])
  expect(await gate('serial', 'pipeline', '--scope', 'main-phase')).toBe(0)
})

test('a report draws the pipeline, not the set-up that dwarfs it', async () => {
  const { run, folder: cwd } = await withRecordedRuns()
  await run(['export', 'pipeline', '-o', 'report.svg'])
  const picture = readFileSync(join(cwd, 'report.svg'), 'utf8')
  expect(picture).toContain('the chart is of the part between set-up and tear-down')
  expect(picture.match(/>blur</g).length).toBeGreaterThanOrEqual(12)
})
