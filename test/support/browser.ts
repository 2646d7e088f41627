import { execFileSync } from 'node:child_process'
import { chromium } from 'playwright-core'

/** The system's Chromium, or the one that CHROMIUM names. Playwright turns its sandbox off. */
export function launchChromium() {
  const lookUp = 'command -v chromium || command -v chromium-browser || command -v google-chrome'
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('sh', ['-c', lookUp], { encoding: 'utf8' }).trim(),
  })
}
