import { expect, test } from 'vitest'
import { programs } from '../capture/support.ts'
import { commandLine } from '../support/cli.ts'
import { eventually } from '../support/waiting.ts'
import { testWindow } from './support.ts'

const compile = programs()

test("Details shows a command's stack and the user's line, with the library's frames folded", async () => {
  const cli = commandLine()
  await cli.run(['capture', '--', compile('stacks', ['-g', '-O0']), '3'])
  const { page } = await testWindow({ library: cli.db, args: ['1'] })
  await page.getByRole('tab', { name: 'Commands', exact: true }).click()
  await page.getByRole('grid', { name: 'Commands' }).getByRole('gridcell', { name: '0', exact: true }).click()
  await page.getByRole('tab', { name: 'Details', exact: true }).click()

  const stack = page.getByRole('region', { name: 'Call stack' })
  await eventually(() => stack.locator('[aria-current=true]').textContent()).toMatch(/^main stacks\.c:\d+$/)
  expect(await page.locator('.call-stack pre [aria-current=true]').textContent()).toContain('fill_by_every_path(queue')
  expect(await stack.getByText('filler.h:5').isVisible()).toBe(false)
  await stack.getByText('5 library frames, from fill_by_every_path').click()
  expect(await stack.getByText('filler.h:5').isVisible()).toBe(true)
})
