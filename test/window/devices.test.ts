import { expect, test } from 'vitest'
import { commandLine } from '../support/cli.ts'
import { eventually } from '../support/waiting.ts'
import { testWindow, writeWorkload } from './support.ts'

test('two devices of one name are told apart, and a run and its rerun use the chosen one', async () => {
  const env = { POCL_DEVICES: 'pthread pthread' }
  const { db, folder } = commandLine()
  const { page, drop, button, act } = await testWindow({ library: db, env })
  await drop(writeWorkload(folder, `console.log('ran on', cl.device.id)`))
  const choice = page.getByRole('dialog').getByLabel('Device')
  const pocl = choice.getByRole('option', { name: /^(pthread|cpu)/ })
  await eventually(() => pocl.allTextContents()).toEqual([
    expect.stringMatching(/ #1 \(CPU\)$/),
    expect.stringMatching(/ #2 \(CPU\)$/),
  ])
  const second = await pocl.last().getAttribute('value')
  await choice.selectOption(second)
  await page.getByLabel('Repetitions').fill('1')
  await button('Run').click()
  await act('panel.output')
  const output = page.getByRole('tabpanel', { name: 'Output' })
  await output.getByText('ran on Portable Computing Language/1').waitFor()

  await page.locator('.job').waitFor({ state: 'detached' })
  await act('rerun.once')
  await page.getByText('Recorded run #2.').waitFor()
  await eventually(() => output.innerText()).toContain('ran on Portable Computing Language/1')
  await act('rerun.edit')
  await eventually(() => choice.inputValue()).toBe(second)
  await button('Cancel').click()

  await button('Device').click()
  await page.getByRole('main').getByLabel('Device').selectOption(second)
  await page.getByRole('heading', { name: / #2$/ }).waitFor()
})
