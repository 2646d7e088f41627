import { expect, test } from 'vitest'
import { programs } from '../capture/support.ts'
import { commandLine } from '../support/cli.ts'
import { eventually } from '../support/waiting.ts'
import { testWindow } from '../window/support.ts'

const compile = programs()

test('Details opens a replay into its recorded commands', async () => {
  const cli = commandLine()
  expect((await cli.run(['capture', '--', compile('command-buffers'), 'sync_points'])).status).toBe(0)
  const { page } = await testWindow({ library: cli.db, args: ['1'] })
  await page.getByRole('tab', { name: 'Commands', exact: true }).click()
  await page.getByRole('gridcell', { name: 'command buffer: fill, add, copy' }).first().click()
  await page.getByRole('tab', { name: 'Details', exact: true }).click()
  const contents = page.getByRole('region', { name: 'Recorded commands' })
  const column = (number) => contents.locator(`td:nth-child(${number})`).allTextContents()
  await eventually(() => column(2)).toEqual(['fill', 'add', 'copy'])
  expect(await column(4)).toEqual(['', '#0', '#1'])
  expect(await contents.textContent()).toContain('all its time counts as compute')
})
