import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Library } from '../../src/main/library/store/library.ts'
import { callUnrecorded } from '../rules/faults.ts'
import { commandLine } from '../support/cli.ts'
import { temporaryFolder } from '../support/scratch.ts'
import { simulate } from '../support/simulate.ts'
import { examplePath } from '../support/examples.ts'
import { eventually } from '../support/waiting.ts'
import { chartSelector, driveChart } from '../timeline/chart-driver.ts'
import { testWindow } from './support.ts'
import { addRun } from '../support/add-run.ts'

test('a likely race is named in the verdict and listed first, although it costs no time', async () => {
  const { page } = await testWindow({ args: [examplePath('h200-shared-input-unsynchronized.qscope')] })
  await page.getByText('may rely on an order that OpenCL does not promise (buffer-race)').waitFor()
  await eventually(() => page.locator('.finding-rule code').first().textContent()).toBe('buffer-race')
})

test('a run with missing commands says so first, and shows no idle time', async () => {
  const path = join(temporaryFolder(onTestFinished), 'gap.qscope')
  const cli = commandLine()
  const library = Library.open(cli.db)
  const trace = simulate((cl) => {
    const [queue, data] = [cl.queue('work'), cl.buffer('data')]
    callUnrecorded(cl, 'clEnqueueBlurACME')
    for (let step = 0; step < 4; step++) cl.sleep(10 + queue.write(data, { blocking: true }).id)
  })
  addRun(library, { name: 'gap', origin: { type: 'file', fileName: 'gap', format: 'csv' }, status: 'complete' }, [
    { trace },
  ])
  library.close()
  await cli.run(['export', 'last', '-o', path])
  const { page, verdict } = await testWindow({ args: [path] })
  await verdict(/^Commands are missing/)
  expect(await page.getByRole('group', { name: /^Span of/ }).count()).toBe(0)
})

test('lost time is that of the selected range, and of the scope again once the range is cleared', async () => {
  const { page } = await testWindow({ args: [examplePath('h200-double-buffer-one-queue.qscope')] })
  const finding = page.locator('.finding-rule code', { hasText: 'single-queue' })
  await finding.waitFor()
  await driveChart(page).settle()
  const { x, y, width, height } = await page.locator(chartSelector).boundingBox()
  await page.mouse.move(x + width / 2, y + height / 2)
  await page.mouse.down()
  await page.mouse.move(x + width / 2 + 8, y + height / 2, { steps: 4 })
  await page.mouse.up()
  await page.getByText('No findings in the selected range').waitFor()
  await page.keyboard.press('Escape')
  await finding.waitFor()
})
