import { mkdirSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '../support/cli.ts'
import { examplePath } from '../support/examples.ts'
import { eventually } from '../support/waiting.ts'
import { testWindow } from './support.ts'

async function windowWithDialogs(folder: string) {
  const window = await testWindow({ profile: folder, library: join(folder, 'library.db') })
  const { app, act, button, page } = window

  /** Gives the path at which the dialog that `open` brings up starts. An empty answer cancels it. */
  async function startOf(open: () => Promise<unknown>, answer: string) {
    await app.evaluate(({ dialog }, filePath) => {
      delete globalThis.dialogStart
      dialog.showOpenDialog = dialog.showSaveDialog = async (_, { defaultPath }) => {
        globalThis.dialogStart = defaultPath
        return { canceled: !filePath, filePath, filePaths: filePath ? [filePath] : [] }
      }
    }, answer)
    await open()
    const start = () => app.evaluate(() => globalThis.dialogStart)
    await eventually(start).toBeDefined()
    return start()
  }

  async function exportCsv() {
    await act('file.export')
    await page.getByLabel('CSV of the commands').check()
    await button('Export…').click()
  }

  return {
    ...window,
    importStart: (answer: string) => startOf(() => act('file.import'), answer),
    exportStart: async (answer: string) => dirname(await startOf(exportCsv, answer)),
  }
}

test('each file dialog starts where it was last used, also after a restart, while that folder exists', async () => {
  const folder = scratchFolder()
  const [trace, reports] = [examplePath('h100-one-queue-pinned.csv'), join(folder, 'mes résumés')]
  mkdirSync(reports)

  const first = await windowWithDialogs(folder)
  expect(await first.importStart(trace)).toBe(process.cwd())
  await first.verdict('Serial')
  expect(await first.exportStart(join(reports, 'one.csv'))).toBe(process.cwd())
  await first.page.getByText('Exported one.csv.').waitFor()
  expect(await first.importStart('')).toBe(dirname(trace))
  await first.close()

  const second = await windowWithDialogs(folder)
  expect(await second.importStart(trace)).toBe(dirname(trace))
  await eventually(() => second.runs.count()).toBe(2)
  await second.verdict('Serial')
  expect(await second.exportStart(join(reports, 'two.csv'))).toBe(reports)
  await second.page.getByText('Exported two.csv.').waitFor()
  rmSync(reports, { recursive: true })
  expect(await second.exportStart('')).toBe(process.cwd())
})
