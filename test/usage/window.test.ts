import { expect, test } from 'vitest'
import { programs } from '../capture/support.ts'
import { commandLine } from '../support/cli.ts'
import { driveChart } from '../timeline/chart-driver.ts'
import { testWindow } from '../window/support.ts'

const compile = programs()

test("the window shows wall time, live memory, a kernel's limits and a failed build's log", async () => {
  const { run, db } = commandLine()
  expect((await run(['capture', '--', compile('builds')])).status).toBe(0)
  // Wide enough for the pane beside the table, however many digits the live times have.
  const { page, resize } = await testWindow({ library: db, args: ['last'], size: { width: 1920, height: 1080 } })
  const tab = (name) => page.getByRole('tab', { name, exact: true }).click()
  expect(await page.getByRole('group', { name: 'Wall time' }).innerText()).toMatch(/Wall time \d/)

  const chart = driveChart(page)
  await chart.settle()
  const { startNs, endNs } = (await chart.state()).view
  await page.mouse.move(...(await chart.point('Memory', (startNs + endNs) / 2)))
  await page.getByText('Allocated here').waitFor()

  await tab('Statistics')
  await page.getByText(/Max\sgroup\s\d+/).waitFor()
  await resize({ width: 1024, height: 640 })
  await tab('Builds')
  await page.getByRole('grid', { name: 'Builds' }).getByText('CL_BUILD_PROGRAM_FAILURE').click()
  expect(await page.getByLabel('Build log').innerText()).toContain('oops')
  await tab('Memory')
  await page.getByLabel('Memory by device').getByText('1 KiB in 1 allocation').waitFor()
})
