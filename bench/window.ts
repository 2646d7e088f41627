// The window's speed in real Electron with software rendering at 1920×1080, beside Chromium's DevTools.
// Usage: node bench/window.ts [--peer CHROMIUM] [--shape S]... [--commands N]... [--plain] [--keep FOLDER] [CASE]...
//        node bench/window.ts --db FILE [--run RUN] [open|frames|queries]...   (a run of that library; by default the last)
//   import   a million-event Chrome trace, from choosing the file to the painted timeline; with --peer, DevTools too.
//            It is in the intercept layer's form, or with --plain in no tool's
//   open     a stored run, from the click to its timeline and verdict
//   frames   the same, then pan and zoom at every scale, and jumps
//   queries  the same, then range figures, search and sorting the table
//   capture  from a captured program's exit to its verdict, a million commands
//   prepare  only makes the stored runs and traces, for --keep
// Stored runs have a million and ten million commands by default. The shape `captured` is a real capture on the
// machine's OpenCL device. With --keep the inputs stay in that folder for the next call. Linux only.
import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { quantile } from 'simple-statistics'
import { captureProgram } from '../src/main/record/capture/capture.ts'
import { Library } from '../src/main/library/store/library.ts'
import { openWindow, type TestWindow } from '../test/support/window.ts'
import { addTraces } from '../test/store/support.ts'
import { driveChart } from '../test/timeline/chart-driver.ts'
import { buildProgram, scratchFolder } from './support/scratch.ts'
import { shapedTrace, type ShapeName } from './support/shapes.ts'
import { writeChromeTrace } from './window/chrome-trace.ts'
import { timeDevTools } from './window/devtools.ts'
import { jumpAbout, panAndZoom, showsTimeline, showsVerdict, timeUntil } from './window/in-page.ts'
import { processorMs, untilIdle, watchMemory } from './window/processes.ts'
import { openRun } from '../src/main/library/open.ts'
import { derive } from '../src/main/library/derive.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    peer: { type: 'string' },
    shape: { type: 'string', multiple: true, default: ['dense', 'bursty', 'out-of-order', 'many-queues', 'captured'] },
    commands: { type: 'string', multiple: true, default: ['1000000', '10000000'] },
    plain: { type: 'boolean' },
    keep: { type: 'string' },
    db: { type: 'string' },
    run: { type: 'string', default: 'last' },
  },
})
const wanted = (...cases: string[]) => positionals.length === 0 || cases.some((name) => positionals.includes(name))
const folder = values.keep ? resolve(values.keep) : scratchFolder()
mkdirSync(folder, { recursive: true })

const showsBoth = new Function(`return (${showsTimeline})() && (${showsVerdict})()`)
const report = (name: string, figures: Record<string, unknown>) =>
  console.log(
    name.padEnd(36) +
      Object.entries(figures)
        .map(([title, value]) => `${value} ${title}`)
        .join(', '),
  )

function tinyCommands(): string {
  const program = join(folder, 'tiny-commands')
  if (!existsSync(program)) buildProgram('tiny-commands', program)
  return program
}

/** As the command line leaves a run: with its verdict, its timeline index and its SQL rows. */
async function libraryWith(shape: string, count: number): Promise<string> {
  const library = Library.open(join(folder, `${shape}-${count}.db`))
  const capture = () => {
    const origin = {
      type: 'capture',
      command: [tinyCommands(), `${count}`],
      cwd: folder,
      environment: {},
      repeat: 1,
    } as const
    return captureProgram(library, origin, { name: 'the run' })
  }
  const run =
    library.list()[0] ??
    (shape === 'captured' ? await capture() : addTraces(library, 'the run', shapedTrace(shape as ShapeName, count)))
  openRun(library, run, 0).summary()
  openRun(library, run, 0).timeline()
  library.writeCommandRows().toArray()
  library.close()
  return library.path
}

async function inWindow(
  library: string | undefined,
  work: (window: TestWindow, peakMiB: () => number) => Promise<void>,
) {
  const window = await openWindow({ library, size: { width: 1920, height: 1080 }, switches: ['--disable-gpu'] })
  try {
    await untilIdle(window.app.process().pid!)
    await work(window, watchMemory(window.app.process().pid!))
  } finally {
    await window.close()
  }
}

async function importing(shape: ShapeName) {
  const file = join(folder, `${shape}${values.plain ? '-plain' : ''}.json`)
  if (!existsSync(file)) writeChromeTrace(file, shapedTrace(shape, 500_000), !values.plain)
  if (!wanted('import')) return
  if (values.peer) report(`DevTools, ${shape}`, await timeDevTools(values.peer, file))
  await inWindow(undefined, async ({ app, page, act, answerDialogs }, peakMiB) => {
    await answerDialogs(file)
    const beforeMs = processorMs(app.process().pid!)
    const timeline = await timeUntil(page, () => act('file.import'), showsTimeline)
    const usedMs = processorMs(app.process().pid!) - beforeMs
    const verdict = await timeUntil(page, async () => {}, showsVerdict)
    report(`import, ${shape}`, {
      ms: timeline.ms,
      'ms of processor time': usedMs,
      'ms with the verdict': timeline.ms + verdict.at - timeline.at,
      MiB: peakMiB(),
    })
  })
}

async function frames(name: string, { page }: TestWindow) {
  const { element } = driveChart(page)
  const all = await element.evaluate(panAndZoom)
  const p95 = (times: number[]) => quantile(times, 0.95).toFixed(1)
  const onTime = all.filter(({ intervalMs }) => intervalMs < 25).length / all.length
  report(`frames, ${name}`, {
    frames: all.length,
    'ms a frame at p95': p95(all.map(({ workMs }) => workMs)),
    '% on time at 60 Hz': (onTime * 100).toFixed(1),
    'ms to fresh data at p95': p95(await element.evaluate(jumpAbout)),
  })
  await page.getByRole('button', { name: 'Fit the scope' }).click()
}

/** Each twice: the first time it also reads its columns from SQLite. */
async function queries(name: string, { page, app }: TestWindow) {
  const chart = driveChart(page)
  const peakMiB = watchMemory(app.process().pid!)
  const twice = async (title: string, time: (round: number) => ReturnType<typeof timeUntil>) => {
    const [first, again] = [await time(0), await time(1)]
    report(`${title}, ${name}`, {
      ms: first.ms,
      'ms again': again.ms,
      'ms blocked': Math.max(first.blockedMs, again.blockedMs),
    })
  }
  const textOf = (selector: string) => `document.querySelector('${selector}')?.textContent`
  const untilChanged = (selector: string, act: () => Promise<unknown>) =>
    timeUntil(
      page,
      act,
      new Function('old', `return ![old, undefined, '…'].includes(${textOf(selector)})`),
      new Function(`return ${textOf(selector)}`),
    )
  await chart.settle()
  const { corner, width } = await chart.state()
  await twice('range', (round) =>
    untilChanged('.span-bars', () =>
      chart.drag(
        [corner.x + width * (0.3 + round / 10), corner.y + 10],
        [corner.x + width * (0.8 - round / 10), corner.y + 10],
      ),
    ),
  )
  await chart.press('Escape', '/')
  await twice('search', async (round) => {
    const time = await untilChanged('[role=search] output', () =>
      page.getByRole('textbox', { name: 'Search commands' }).fill(['read', 'kind:kernel >1ms'][round]),
    )
    await chart.settle()
    return time
  })
  await chart.press('Escape')
  await page.getByRole('tab', { name: 'Commands' }).click()
  await page.getByRole('grid', { name: 'Commands' }).waitFor()
  await twice('sort', (round) =>
    untilChanged('[role=grid] tbody', () =>
      page
        .getByRole('columnheader', { name: ['Duration', 'Name'][round] })
        .getByRole('button')
        .click(),
    ),
  )
  report(`memory after these, ${name}`, { MiB: peakMiB() })
}

async function stored(library: string, runName: string, name: string) {
  if (!wanted('open', 'frames', 'queries')) return
  await inWindow(library, async (window, peakMiB) => {
    const { page } = window
    const { ms } = await timeUntil(page, () => page.getByRole('option', { name: runName }).first().click(), showsBoth)
    // What the window derives in the background on a first visit counts towards its memory.
    await untilIdle(window.app.process().pid!)
    report(`open, ${name}`, { ms, MiB: peakMiB() })
    if (wanted('frames')) await frames(name, window)
    if (wanted('queries')) await queries(name, window)
  })
}

async function capturing() {
  const [program, stamp] = [tinyCommands(), join(folder, 'exited')]
  await inWindow(undefined, async ({ page, act }, peakMiB) => {
    await act('record.program')
    await page.getByLabel('Executable').fill('sh')
    await page.getByLabel('Arguments').fill(`-c '"$0" 1000000 && date +%s%3N > "$1"' '${program}' '${stamp}'`)
    const finished = new Function(
      `return (${showsVerdict})() && document.querySelector('.run-header')?.textContent.includes('Rerun') && !document.querySelector('progress')`,
    )
    const { at } = await timeUntil(
      page,
      () => page.getByRole('button', { name: 'Capture', exact: true }).click(),
      finished,
    )
    report('capture, exit to verdict', { ms: at - Number(readFileSync(stamp, 'utf8')), MiB: peakMiB() })
  })
}

/** The window finds the run by its name, so no newer run should share that. */
async function given(path: string) {
  const library = Library.open(path)
  const run = library.find(values.run)
  await derive(library, run, { through: 'summary' })
  library.close()
  await stored(library.path, run.name, `run ${run.id}`)
}

async function generated() {
  for (const shape of values.shape) {
    if (shape !== 'captured' && wanted('import', 'prepare')) await importing(shape as ShapeName)
    if (!wanted('open', 'frames', 'queries', 'prepare')) continue
    for (const count of values.commands.map(Number)) {
      await stored(await libraryWith(shape, count), 'the run', `${shape} ${count / 1e6}M`)
    }
  }
  if (wanted('capture')) await capturing()
}

await (values.db ? given(resolve(values.db)) : generated())
