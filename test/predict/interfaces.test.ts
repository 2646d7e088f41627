import { expect, test } from 'vitest'
import { commandLine } from '../support/cli.ts'
import { examplePath } from '../support/examples.ts'
import { testWindow } from '../window/support.ts'

const serialRun = examplePath('h200-double-buffer-one-queue.qscope')

test('predict prints the match first, then the gain, a marked chart and the steps', async () => {
  const cli = commandLine()
  await cli.run(['import', serialRun])
  const { status, stdout } = await cli.run(['predict', 'last'])
  expect(status).toBe(0)
  expect(stdout).toMatch(/^Replayed unchanged[^]*1\.8× faster[^]*Predicted, not measured[^]*To get it/)
  const { measuredNs, replayNs, calibrated, changes } = await cli.json(['predict', 'last'])
  expect([calibrated, changes.map(({ change }) => change)]).toEqual([true, ['split-queues', 'double-buffers', 'all']])
  expect([measuredNs, replayNs, ...changes.map(({ spanNs }) => spanNs)].every(Number.isInteger)).toBe(true)
})

test('a finding shows its gain, which opens the predicted timeline under the real one', async () => {
  const { page } = await testWindow({ args: [serialRun] })
  await page.getByRole('button', { name: 'If fixed: 1.8× faster' }).click()
  expect(await page.getByRole('radio', { name: /a queue each/ }).isChecked()).toBe(true)
  await page.getByText(/^Replace queue "shared"/).waitFor()
  const predicted = page.getByRole('article', { name: 'Predicted timeline' })
  await predicted.locator('canvas:visible').first().waitFor()
  await page.getByRole('radio', { name: /Unchanged/ }).check()
  await predicted.getByText('The unchanged run on the model').waitFor()
})
