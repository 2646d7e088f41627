import { expect, test } from 'vitest'
import { importedJob } from '../cluster/support.ts'
import { eventually } from '../support/waiting.ts'
import { chartSelector, driveChart } from '../timeline/chart-driver.ts'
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

test('every chart of a job begins with its slowest rank, and a range names the slowest in it', async () => {
  const relaxNs = (rank) => (step) => (rank === (step < 4 ? 3 : 10) ? 9e5 : 2e5)
  const plans = Array.from({ length: 12 }, (_, rank) => ({ steps: 24, relaxNs: relaxNs(rank) }))
  const { library } = await importedJob(plans)
  const { page, verdict } = await testWindow({ library: library.path, args: ['last'] })
  const firstLanes = () =>
    page.locator(chartSelector).evaluateAll((all) => all.map(({ chart }) => chart.scene.bands[0]?.group.name))
  const slowest = 'Rank 10 on node10, GPU'
  await verdict(/^Rank 10 on node10 is the slowest of 12/)
  await eventually(firstLanes).toEqual([slowest])

  await page.getByRole('tab', { name: 'Ranks' }).click()
  await driveChart(page).element.evaluate(({ chart }) => chart.setRange({ startNs: 0, endNs: 4e6 }))
  await verdict(/^Rank 3 on node3 is the slowest of 12/)
  await page.getByRole('group', { name: /^Span of Rank 3 / }).waitFor()
  await page.locator('.rank-label.slowest', { hasText: 'Rank 3 on node3' }).waitFor()

  await page.getByRole('tab', { name: 'What if' }).click()
  await eventually(firstLanes).toEqual([slowest, slowest])
})
