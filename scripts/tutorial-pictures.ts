// Takes the pictures of docs/tutorial.md again, from its recorded runs: node scripts/tutorial-pictures.ts
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { scratchLibrary } from '../bench/support/runs.ts'
import { importFile } from '../src/main/library/formats/import.ts'
import { packageRoot } from '../src/main/paths.ts'
import { openWindow } from '../test/support/window.ts'

const library = scratchLibrary()
for (const name of ['serial', 'pinned', 'race', 'pipeline']) {
  await importFile(library, join(packageRoot, `docs/tutorial/${name}.qscope`), {})
}
const size = { width: 1200, height: 740 }
const { page, screenshot, close } = await openWindow({ library: library.path, args: ['1'], size, theme: 'light' })
const click = (text: string | RegExp) => page.getByText(text, { exact: true }).first().click()

async function take(name: string, onceShown: string) {
  await page.getByText(onceShown).first().waitFor()
  await page.mouse.move(0, 0)
  // Charts draw a moment after the text.
  await sleep(3000)
  await screenshot(join(packageRoot, `docs/images/tutorial-${name}.png`))
}

try {
  await take('serial', 'pageable-memory')
  await click('race')
  await click('buffer-race')
  await take('race', 'buffer-race')
  await click('serial')
  await page.getByText('pageable-memory').first().waitFor()
  await page
    .getByText('pipeline', { exact: true })
    .first()
    .click({ modifiers: ['Control'] })
  await take('compare', '× faster')
} finally {
  await close()
}
