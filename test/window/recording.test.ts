import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { palettes } from '../../src/core/timeline/palette.ts'
import { programs } from '../capture/support.ts'
import { commandLine } from '../support/cli.ts'
import { eventually } from '../support/waiting.ts'
import { descendantsOf, kernelSource, stillAlive, testWindow } from './support.ts'
import { waitsForever, writeWorkload } from './support.ts'

const compile = programs()

/** How many pixels of the page's canvases have this colour. */
const pixelsOf = (page, color: string) =>
  page.evaluate((hex) => {
    const [red, green, blue] = Uint8Array.fromHex(hex.slice(1))
    let count = 0
    for (const canvas of document.querySelectorAll('canvas')) {
      if (!canvas.width || !canvas.height) continue
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height)
      for (let at = 0; at < data.length; at += 4)
        count += data[at] === red && data[at + 1] === green && data[at + 2] === blue
    }
    return count
  }, color)

test('double-buffer runs in one click, shows bars and a verdict, and is there after a restart', async () => {
  const cli = commandLine()
  const library = cli.db
  const first = await testWindow({ library, theme: 'light' })
  for (const name of ['ping-pong', 'spin-wait', 'shared-input', 'row-cache'])
    await first.button(`Run ${name}`).waitFor()
  await first.button('Run double-buffer').click()
  await first.button('Rerun').waitFor()
  await first.page.locator('.job').waitFor({ state: 'detached' })
  // What it says of a live run depends on the machine's load, but must be what the command line says.
  const { headline: said } = await cli.json(['show', 'last'])
  await first.verdict(said)
  await eventually(() => pixelsOf(first.page, palettes.light.compute)).toBeGreaterThan(0)
  await first.close()

  const { page, runs, verdict } = await testWindow({ library })
  await runs.getByText('double-buffer').click()
  await verdict(said)
  const figures = () => page.locator('.span-bars').innerText()
  const median = await figures()
  await page.getByLabel('Scope', { exact: true }).selectOption('Whole run')
  await eventually(async () => (await page.locator('.headline').innerText()) + (await figures())).not.toBe(
    said + median,
  )

  const repetition = page.getByLabel('Repetition', { exact: true })
  expect(await repetition.locator('option').count()).toBe(5)
  const other = String((Number(await repetition.inputValue()) + 1) % 5)
  await repetition.selectOption(other)
  await eventually(() => repetition.inputValue()).toBe(other)
  expect(await page.getByLabel('Scope', { exact: true }).inputValue()).toBe('-1')
})

test('a dropped workload runs with the chosen parameters, reruns in a key and on save, and shows a build log', async () => {
  const { page, folder, drop, button, runs, act } = await testWindow()
  const workload = writeWorkload(folder)
  const witness = join(folder, 'loaded')
  writeFileSync(
    workload,
    `${readFileSync(workload)}\nprocess.getBuiltinModule('fs').writeFileSync(${JSON.stringify(witness)}, '')`,
  )
  await drop(workload)
  await page.getByLabel('Device').getByRole('option').first().waitFor({ state: 'attached' })
  expect(existsSync(witness)).toBe(false)
  await button('Load its parameters').click()
  await page.getByLabel('floats').fill('many')
  await page.getByText('floats must be a number').waitFor()
  expect(await button('Run').isDisabled()).toBe(true)
  await page.getByLabel('floats').fill('1K')
  await page.getByLabel('Repetitions').fill('2')
  await button('Run').click()
  await act('panel.output')
  const output = page.getByRole('tabpanel', { name: 'Output' })
  await output.getByText('doubled 1024 floats').waitFor()
  await output.getByText('Check “doubled” passed').waitFor()
  await output.getByText('twice.cl', { exact: true }).click()
  await output.getByText('kernel void twice').waitFor()

  await page.locator('.job').waitFor({ state: 'detached' })
  await page.keyboard.press('r')
  await page.getByText('Recorded run #2. Compare it with #1?').waitFor()

  await act('rerun.onSave')
  await page.getByText('Reruns on save').waitFor()
  function save(text: string) {
    writeFileSync(join(folder, 'saving'), text)
    renameSync(join(folder, 'saving'), join(folder, 'twice.cl'))
  }
  save(kernelSource.replace('*= 2', '*= missing'))
  await page
    .getByRole('alert')
    .getByText(/twice\.cl:1/)
    .waitFor()
  expect(await page.getByText('Recorded run #2.').count()).toBe(0)
  await eventually(() => runs.first().innerText()).toContain('Failed')
  save(kernelSource)
  await page
    .getByRole('status')
    .filter({ hasText: 'Recorded run #4. Compare it with #2?' })
    .getByRole('button', { name: 'Compare' })
    .click()
  await runs.filter({ hasText: '#2' }).getByText('Baseline').waitFor()
})

test('a hang is explained over the live timeline, and Stop keeps the run', async () => {
  const { page, folder, drop, button, app, runs } = await testWindow({ theme: 'light' })
  await drop(writeWorkload(folder, waitsForever))
  await button('Run').click()
  await page.getByLabel('Output').getByText('doubled 64 floats').waitFor()
  await page.locator('canvas').first().waitFor()
  await page
    .getByRole('alert')
    .getByText(/user event/)
    .first()
    .waitFor()
  const whileHung = descendantsOf(app.process().pid!)
  await button('Stop and keep the run').click()
  await page.locator('.finding', { hasText: 'hang' }).waitFor()
  await eventually(() => runs.allInnerTexts()).toEqual([expect.stringContaining('Stopped')])
  await eventually(() => stillAlive(whileHung).length).toBeLessThan(whileHung.length)
})

test('a program is captured with its arguments, folder and environment, and the profiler’s effect is measured', async () => {
  vi.stubEnv('LC_ALL', 'POSIX')
  onTestFinished(() => void vi.unstubAllEnvs())
  const { page, folder, act, button } = await testWindow()
  await act('record.program')
  await page.getByLabel('Executable').fill('no-such-program')
  await button('Capture').click()
  await page
    .getByRole('alert')
    .getByText(/no-such-program/)
    .last()
    .waitFor()

  await act('record.program')
  await page.getByLabel('Executable').fill('sh')
  const script = `echo "$GREETING$MALLOC_MMAP_THRESHOLD_$MALLOC_TRIM_THRESHOLD_ in $LC_ALL from $(pwd)"; exec "$0"`
  await page.getByLabel('Arguments').fill(`-c '${script}' "${compile('fills')}"`)
  await page.getByLabel('Working folder').fill(folder)
  await page.getByLabel('Environment').fill('GREETING=good day')
  await page.getByLabel('Measure the profiler’s effect').check()
  await button('Capture').click()
  const output = page.getByRole('tabpanel', { name: 'Output' })
  await output.getByText(`good day in POSIX from ${folder}`).waitFor()
  await eventually(() => output.locator('.callout').innerText()).toMatch(/profil/i)
})

test('a captured program’s output is live, without colour codes, and says when its start was cut', async () => {
  const { page, act, button } = await testWindow()
  await act('record.program')
  await page.getByLabel('Executable').fill('sh')
  const script = 'seq 20000; test -t 1 && printf "\\033[32mon a terminal\\033[0m\\n"; sleep 1000'
  await page.getByLabel('Arguments').fill(`-c '${script}'`)
  await button('Capture').click()
  const shown = /^\[The start of the output was cut\.\]\n[\d\n]+\n20000\non a terminal\n$/
  await eventually(() => page.locator('.live-output').textContent()).toMatch(shown)
  await act('rerun.stop')
  await eventually(() => page.locator('.output pre.block').textContent()).toMatch(shown)
})

test('a capture starts paused, and the window resumes and pauses it', async () => {
  const { page, act, button } = await testWindow()
  await act('record.program')
  await page.getByLabel('Executable').fill('sleep')
  await page.getByLabel('Arguments').fill('1000')
  await page.getByLabel('Start paused').check()
  await button('Capture').click()
  const badge = () => page.locator('.run-header .badge').textContent()
  await eventually(badge).toBe('Paused')
  await button('Resume').click()
  await eventually(badge).toBe('Recording')
  await button('Pause').click()
  await eventually(badge).toBe('Paused')
  await act('rerun.stop')
  await eventually(() => button('Resume').count()).toBe(0)
})

test('without plain Node, a workload runs under Electron itself', async () => {
  const { folder, drop, button, act, page } = await testWindow({ env: { QUEUESCOPE_NODE: undefined } })
  await drop(writeWorkload(folder))
  await button('Run').click()
  await act('panel.output')
  await page.getByText('Check “doubled” passed').waitFor()
})

test.each(['quit', 'killed'])(
  'when the app is %s while recording, no process stays and the run is kept',
  async (how) => {
    const cli = commandLine()
    const { page, folder, drop, button, app } = await testWindow({ library: cli.db })
    await drop(writeWorkload(folder, waitsForever))
    await button('Run').click()
    await page.getByLabel('Output').getByText('doubled 64 floats').waitFor()
    const processes = [app.process().pid!, ...descendantsOf(app.process().pid!)]
    if (how === 'quit') await app.close()
    else app.process().kill('SIGKILL')
    await eventually(() => stillAlive(processes)).toEqual([])
    expect(await cli.json(['show', 'last'])).toMatchObject({ status: 'cancelled' })
  },
)
