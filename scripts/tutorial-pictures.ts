// Takes the pictures in docs/images again, from recorded runs: node scripts/tutorial-pictures.ts
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { scratchLibrary } from '../bench/support/runs.ts'
import { importFile } from '../src/main/library/formats/import.ts'
import { packageRoot } from '../src/main/paths.ts'
import { openWindow, type TestWindow } from '../test/support/window.ts'

/** Opens a window on the first of these runs, with the others in its list. */
async function withRuns(files: string[], width: number, height: number, shoot: (window: TestWindow) => Promise<void>) {
  const library = scratchLibrary()
  for (const file of files) await importFile(library, join(packageRoot, `${file}.qscope`), {})
  const window = await openWindow({ library: library.path, args: ['1'], size: { width, height }, theme: 'light' })
  try {
    await shoot(window)
  } finally {
    await window.close()
  }
}

async function take({ page, screenshot }: TestWindow, name: string, onceShown: string) {
  await page.getByText(onceShown).first().waitFor()
  await page.mouse.move(0, 0)
  // Charts draw a moment after the text.
  await sleep(3000)
  await screenshot(join(packageRoot, `docs/images/${name}.png`))
}

const tutorial = ['serial', 'pinned', 'race', 'pipeline'].map((name) => `docs/tutorial/${name}`)
await withRuns(tutorial, 1200, 740, async (window) => {
  const text = (wanted: string) => window.page.getByText(wanted, { exact: true }).first()
  await take(window, 'tutorial-serial', 'pageable-memory')
  await text('race').click()
  await text('buffer-race').click()
  await take(window, 'tutorial-race', 'buffer-race')
  await text('serial').click()
  await text('pageable-memory').waitFor()
  await text('pipeline').click({ modifiers: ['Control'] })
  await take(window, 'tutorial-compare', '× faster')
})

const loops = ['examples/h200-heat-simulation-loop', 'docs/tutorial/fused', 'examples/h200-viennacl-solver-loop']
await withRuns(loops, 1280, 760, (window) => take(window, 'timeline', 'launch-bound'))

const variants = ['blocking', 'two-queues'].map((name) => `test/fixtures/h200/double-buffer-${name}`)
await withRuns(variants, 1280, 620, async (window) => {
  await window.page.getByRole('tab', { name: 'What if' }).click()
  await take(window, 'what-if', 'Predicted, not measured')
})
