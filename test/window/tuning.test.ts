import { join } from 'node:path'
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

test('the Tune page ranks a grid, marks what failed, leads to a timeline and back, and is kept as one entry', async () => {
  const library = join(scratchFolder(), 'library.db')
  const { page, button, answerDialogs, title, close } = await testWindow({ library })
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
  const result = await page.locator('.tune-result').innerText()
  await close()

  const later = await testWindow({ library })
  await eventually(() => later.runs.allInnerTexts()).toEqual([expect.stringMatching(/Tuning of twice\s+3 runs/)])
  await later.runs.click()
  await eventually(() => later.page.locator('.tune-result').innerText()).toBe(result)
  await eventually(() => later.runs.count()).toBe(4)
  await later.page.keyboard.press('Delete')
  await later.page.getByText('Your runs will be kept here.').waitFor()
  await later.button('Undo').click()
  await eventually(() => later.runs.count()).toBe(4)
})
