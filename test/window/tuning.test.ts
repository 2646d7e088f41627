import { expect, test } from 'vitest'
import { scratchFolder } from '../support/cli.ts'
import { eventually } from '../support/waiting.ts'
import { testWindow, writeWorkload } from './support.ts'

test('the Device page calibrates, then shows sentences, plots and what runs together', async () => {
  const { page, button } = await testWindow()
  await button('Device').click()
  await button('Calibrate').click()
  await page.getByText(/pinned memory reaches \d/).waitFor()
  await eventually(() => page.locator('.device-plots .plot-area .plot-dot').count()).toBe(2 * (9 + 9 + 1))
  expect(await page.locator('.device table .badge').count()).toBe(8)
})

test('the Tune page ranks a grid, marks what failed, and leads to a timeline and back', async () => {
  const { page, button, answerDialogs, title } = await testWindow()
  await button('Tune').click()
  await answerDialogs(writeWorkload(scratchFolder(), `if (floats === 32) throw new Error('unlucky size')`))
  await button('Choose a file…').click()
  await page.getByRole('textbox', { name: 'floats' }).fill('16, lots')
  await page.getByText('must be a number').waitFor()
  await page.getByRole('textbox', { name: 'floats' }).fill('16, 32, 64K')
  await page.getByLabel('Repetitions').fill('2')
  await button('Tune 3 settings').click()

  await page.getByText(/The fastest setting is floats=(16|64K),/).waitFor()
  const rows = page.locator('.tune-result tbody tr')
  expect(await rows.last().textContent()).toMatch(/^32.*failed.*unlucky size/)
  await page.getByRole('button', { name: /^floats=64K/ }).click()
  await title('twice floats=64K')
  await button('Tune').click()
  await eventually(() => rows.count()).toBe(3)
})
