import { chromium } from 'playwright-core'
import { processorMs, untilIdle, watchMemory } from './processes.ts'

/** From giving the file to the Performance panel to the paint after it has loaded. */
export async function timeDevTools(executablePath: string, file: string) {
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu'] })
  try {
    const { processInfo } = await (await browser.newBrowserCDPSession()).send('SystemInfo.getProcessInfo')
    const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } })
    await page.goto('devtools://devtools/bundled/devtools_app.html?panel=timeline')
    await page.waitForFunction(() => globalThis.UI?.panels?.timeline)
    const pid = processInfo.find(({ type }) => type === 'browser').id
    await untilIdle(pid)
    const peakMiB = watchMemory(pid)
    await page.evaluate(() => {
      globalThis.painted = new Promise((done) =>
        UI.panels.timeline.addEventListener('RecordingCompleted', () => requestAnimationFrame(() => setTimeout(done))),
      )
    })
    const [start, usedMs] = [performance.now(), processorMs(pid)]
    await page.locator('input[type=file]').first().setInputFiles(file)
    await page.evaluate(() => globalThis.painted)
    return {
      ms: Math.round(performance.now() - start),
      'ms of processor time': processorMs(pid) - usedMs,
      MiB: peakMiB(),
    }
  } finally {
    await browser.close()
  }
}
