import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { afterAll, beforeAll, onTestFinished } from 'vitest'
import { exportComparison, exportRun } from '../../src/main/library/formats/export.ts'
import { launchChromium } from '../support/browser.ts'
import { scratch } from './support.ts'

export let browser
beforeAll(async () => void (browser = await launchChromium()))
afterAll(() => browser.close())

/** The report of a run, or the comparison of several. */
export async function exported(library, runs, name, options = {}) {
  const path = join(scratch, name)
  await (Array.isArray(runs) ? exportComparison : exportRun)(library, runs, path, options)
  return path
}

/** Opens the file from disk. `troubles` collects errors, dialogs and requests for anything but the file itself. */
export async function open(path, screen = { viewport: { width: 1280, height: 1200 } }) {
  const page = await browser.newPage(screen)
  onTestFinished(() => page.close())
  const troubles = []
  const address = pathToFileURL(path).href
  page.on('pageerror', (error) => troubles.push(error.message))
  page.on('console', (message) => message.type() === 'error' && troubles.push(message.text()))
  page.on('dialog', (dialog) => troubles.push(dialog.message()) && dialog.dismiss())
  page.on('request', (request) => request.url() !== address && troubles.push(request.url()))
  await page.goto(address)
  return { page, troubles }
}

export const charts = '[aria-label=Timeline][aria-busy=false]'

export const pdfText = (path) => execFileSync('pdftotext', ['-layout', path, '-'], { encoding: 'utf8' })
