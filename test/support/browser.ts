import { execFileSync } from 'node:child_process'
import { chromium, type BrowserContextOptions } from 'playwright-core'
import { patience } from './patience.ts'

/** The system's Chromium, or the one that CHROMIUM names. Playwright turns its sandbox off. */
export async function launchChromium() {
  const lookUp = 'command -v chromium || command -v chromium-browser || command -v google-chrome'
  const browser = await chromium.launch({
    ...patience,
    executablePath: process.env.CHROMIUM ?? execFileSync('sh', ['-c', lookUp], { encoding: 'utf8' }).trim(),
  })
  return {
    close: () => browser.close(),
    async newPage(options: BrowserContextOptions = {}) {
      const page = await browser.newPage(options)
      page.setDefaultTimeout(patience.timeout)
      return page
    },
  }
}
