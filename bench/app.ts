// The window's frame in real Electron: starting on a library of a thousand runs, and each action on a run.
// Usage: node bench/app.ts [--commands N]... [start] [actions]
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { median } from 'simple-statistics'
import { exampleTrace } from '../test/support/examples.ts'
import { openWindow } from '../test/support/window.ts'
import { scratchLibrary } from './support/runs.ts'
import { shapedTrace } from './support/shapes.ts'
import { showsTimeline, showsVerdict, timeUntil } from './window/in-page.ts'
import { openRun } from '../src/main/library/open.ts'
import { addRun } from '../test/support/add-run.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { commands: { type: 'string', multiple: true, default: ['36', '1000000'] } },
})
const wanted = (name: string) => positionals.length === 0 || positionals.includes(name)

const library = scratchLibrary()
const origin = { type: 'file', fileName: 'trial.csv', format: 'CSV' } as const
const small = await exampleTrace('h100-one-queue-pinned.csv')
for (let index = 0; index < 1000; index++) addRun(library, { name: `trial ${index}`, origin }, [{ trace: small }])
library.writeCommandRows().toArray()

async function start(title: string, args: string[], selectors: string[]) {
  const times = []
  for (let round = 0; round < 5; round++) {
    const { page, launchedAt, close } = await openWindow({ library: library.path, size: null, args })
    await page.waitForFunction((all) => all.every((one) => document.querySelector(one)), selectors)
    times.push(Date.now() - launchedAt)
    await close()
  }
  console.log(`${title}: median ${median(times)} ms of ${times.join(', ')}`)
}

async function actions(count: number) {
  const trace = count === 36 ? small : shapedTrace('many-buffers', count)
  const { id } = addRun(library, { name: `measured ${count}`, origin }, [{ trace }, { trace }])
  for (const repetition of [0, 1]) {
    openRun(library, library.run(id), repetition).summary()
    openRun(library, library.run(id), repetition).timeline()
  }
  library.writeCommandRows().toArray()
  const { page, folder, answerDialogs, close } = await openWindow({ library: library.path })
  await page.waitForTimeout(2000)
  const has = (selector: string, text = '') =>
    `[...document.querySelectorAll('${selector}')].some((one) => one.textContent.includes('${text}'))`
  const shown = (name: string) => `${has('.run-header h1', name)} && (${showsTimeline})() && (${showsVerdict})()`
  const press = (key: string) => () => page.keyboard.press(key)
  const time = async (title: string, act: () => Promise<unknown>, condition: string) => {
    const { ms, blockedMs } = await timeUntil(page, act, new Function(`return ${condition}`))
    console.log(`${count} commands, ${title}: ${ms} ms (longest frame ${blockedMs} ms)`)
  }

  await time('open', () => page.getByRole('option').first().click(), shown('measured'))
  const repetitions = page.getByLabel('Repetition', { exact: true })
  const other = (await repetitions.inputValue()) === '0' ? 1 : 0
  const switched = `document.querySelector('[aria-label=Repetition]').value === '${other}' && ${shown('measured')}`
  await time('other repetition', press(other ? '}' : '{'), switched)
  await time('Output panel', press('Alt+5'), has('.output'))
  await time('palette', press('Control+K'), has('[cmdk-item]'))
  await page.keyboard.press('Escape')
  await time('help', press('?'), has('.help kbd'))
  await page.keyboard.press('Escape')
  await page.keyboard.press('F2')
  await page.keyboard.type('renamed')
  await time('rename', press('Enter'), has('.run-name', 'renamed'))
  await time('delete', press('Control+Backspace'), `!${has('.run-name', 'renamed')}`)
  await time('undo delete', press('Control+Shift+T'), shown('renamed'))
  await answerDialogs(join(folder, 'report.html'))
  await page.keyboard.press('Control+E')
  await time('export as HTML', press('Enter'), has('.notice', 'Exported'))
  await page.keyboard.press('Control+Shift+F')
  await time('search runs', press('7'), has('.run-name', 'trial 977'))
  await close()
  library.delete(id)
}

if (wanted('start')) {
  await start('start, to the runs and the workloads', [], ['.run-row', '.workload-card'])
  await start(
    'start, to a run’s verdict and timeline',
    ['last'],
    ['.headline strong', '[role=application][aria-busy=false]'],
  )
}
if (wanted('actions')) for (const count of values.commands) await actions(Number(count))
