import { expect, test } from 'vitest'
import { importedJob } from '../cluster/support.ts'
import { testWindow } from './support.ts'

test('each of 256 ranks is one click from its timeline', async () => {
  const plans = Array.from({ length: 256 }, (_, rank) => ({
    host: rank >> 2,
    steps: 24,
    relaxNs: rank === 201 ? 9e5 : 2e5 + 1e3 * (rank % 97),
  }))
  const { library } = await importedJob(plans)
  const { page, verdict } = await testWindow({ library: library.path, args: ['last'] })
  await verdict(/^Rank 201 on node50 is the slowest of 256/)
  expect(await page.getByRole('group', { name: /^Span of/ }).count()).toBe(1)

  await page.getByRole('tab', { name: 'Ranks' }).click()
  await page.locator('.rank-cells').waitFor()
  await page.getByRole('tab', { name: 'Slowest first' }).click()
  await page.locator('.rank-cells').click({ position: { x: 500, y: 1 } })
  await page.locator('.rank-reading', { hasText: /^Rank 201 on node50: \d+% busy/ }).waitFor()
  await page.getByRole('tab', { name: 'Details' }).click()
  await page.getByRole('tabpanel').getByText('rank 201 queue 0').first().waitFor()
})
