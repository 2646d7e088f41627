import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Library } from '../../src/main/library/store/library.ts'
import { scratchFolder } from '../support/cli.ts'
import { exampleTrace } from '../support/examples.ts'
import { eventually } from '../support/waiting.ts'
import { kernelSource, testWindow, writeWorkload } from './support.ts'
import { addRun } from '../support/add-run.ts'

test('the list tells variants apart, deletes only what was meant, and keeps no state of another run', async () => {
  const library = Library.open(join(scratchFolder(), 'library.db'))
  const trace = await exampleTrace('h100-one-queue-pinned.csv')
  for (let size = 1; size <= 9; size++) {
    const params = { held: 1, kind: size % 2 ? 'odd' : 'even' }
    const origin = { type: 'workload', workload: 'pipeline', params, warmup: 0, repeat: 1 } as const
    addRun(library, { name: 'blur', origin }, [{ trace }])
  }
  library.close()
  const { page, runs, button, title } = await testWindow({
    library: library.path,
    args: ['9'],
    size: { width: 1280, height: 900 },
  })
  const ids = () => runs.evaluateAll((rows) => rows.map((row) => Number(row.id.slice(4))))
  await title('blur')
  await eventually(() => runs.first().innerText()).toContain('blur kind=odd')

  const search = page.locator('.timeline-toolbar input')
  await search.fill('kernel')
  await button('Hide the rest').click()
  await page.locator('#run-8').click()
  await eventually(() => search.inputValue()).toBe('')
  await search.fill('kernel')
  expect(await button('Hide the rest').getAttribute('aria-pressed')).toBe('false')

  for (const id of [1, 2, 3, 4, 5, 6, 7, 9]) await page.locator(`#run-${id}`).click({ modifiers: ['ControlOrMeta'] })
  await page.getByText('At most 8 runs can be compared.').waitFor()

  await page.locator('#run-9').click()
  await page.getByLabel('Search runs').fill('kind=odd')
  await eventually(ids).toEqual([9, 7, 5, 3, 1])
  await button('Delete Run').hover()
  await page.mouse.down()
  await page.mouse.up()
  await page.locator('#run-7[aria-selected=true]').waitFor()
  await page.mouse.down({ clickCount: 2 })
  await page.mouse.up({ clickCount: 2 })
  for (const key of ['ArrowDown', 'Delete']) await page.getByRole('listbox', { name: 'Runs' }).press(key)
  await eventually(ids).toEqual([7, 3, 1])
  await page.locator('#run-3[data-cursor=true]').waitFor()
})

test('a rerun keeps only the chosen parameters, and a save is seen in files that came later', async () => {
  const { page, folder, drop, button, act } = await testWindow()
  mkdirSync(join(folder, 'work'))
  const workload = writeWorkload(join(folder, 'work'), `console.log('given', JSON.stringify(params))`)
  const edit = (from, to) => writeFileSync(workload, readFileSync(workload, 'utf8').replace(from, to))
  edit('(cl, { floats }) => {', '(cl, params) => {\n  const { floats } = params')
  edit('floats: 64', 'floats: 64, mine: 1, old: 1')
  await drop(workload)
  await button('Load its parameters').click()
  await page.getByLabel('mine').fill('2')
  await page.getByLabel('old').fill('2')
  await page.getByLabel('Repetitions').fill('2')
  await button('Run').click()
  await act('panel.output')
  await page.locator('.job').waitFor({ state: 'detached' })

  await page.getByLabel('Repetition', { exact: true }).press('r')
  expect(await page.locator('.job').count()).toBe(0)
  await act('rerun.onSave')
  await page.getByText('Reruns on save').waitFor()
  writeFileSync(join(folder, 'later.h'), '')
  writeFileSync(join(folder, 'work', 'twice.cl'), `#include "../later.h"\n${kernelSource}`)
  edit('floats: 64, mine: 1, old: 1', 'floats: 32, mine: 1, renamed: 1')
  await page.getByText('The workload no longer has old').waitFor()
  await page.getByRole('tabpanel', { name: 'Output' }).getByText('given {"floats":32,"mine":2,"renamed":1}').waitFor()
  writeFileSync(join(folder, 'later.h'), '#error saved later\n')
  await page
    .getByRole('alert')
    .getByText(/saved later/)
    .first()
    .waitFor()
})

test('~ is the home folder, and a dialog keeps its input during a recording', async () => {
  const home = scratchFolder()
  mkdirSync(join(home, 'work'))
  const { page, act, button } = await testWindow({ env: { HOME: home } })
  await act('record.program')
  await page.getByLabel('Executable').fill('sh')
  await page.getByLabel('Arguments').fill(`-c 'pwd; sleep 1000'`)
  await page.getByLabel('Working folder').fill('~/work')
  await button('Capture').click()
  await page.locator('.live-output').getByText(join(home, 'work')).waitFor()
  await act('record.workload')
  await page.getByLabel('Name of the run').fill('next')
  await page.getByText('A recording is under way').waitFor()
  expect(await button('Run').isDisabled()).toBe(true)
  await act('rerun.stop')
  await eventually(() => button('Run').isEnabled()).toBe(true)
  expect(await page.getByLabel('Name of the run').inputValue()).toBe('next')
})

test('a dropped script, program or workload folder fills in its dialog', async () => {
  const { page, drop, button } = await testWindow()
  const folder = scratchFolder()
  for (const name of ['train.py', 'workload.ts']) writeFileSync(join(folder, name), '')
  const shown = async (path, label) => {
    await drop(path)
    const value = await page.getByRole('dialog').getByLabel(label).first().inputValue()
    await button('Cancel').click()
    return value
  }
  expect(await shown(join(folder, 'train.py'), 'Arguments')).toBe(join(folder, 'train.py'))
  expect(await shown(process.execPath, 'Executable')).toBe(process.execPath)
  expect(await shown(folder, 'Workload')).toBe(join(folder, 'workload.ts'))
})
