import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { openWindow, type WindowOptions } from '../support/window.ts'

/** A window that closes with the test, and fails it if the page threw. */
export async function testWindow(options: WindowOptions = {}) {
  const window = await openWindow(options)
  onTestFinished(async () => {
    await window.close()
    expect(window.errors).toEqual([])
  })
  const { page } = window
  return {
    ...window,
    /** Waits for the verdict to say this, and not just its first words that a slow analysis shows meanwhile. */
    verdict: (text: string | RegExp) =>
      page.locator('.verdict[aria-busy=false] .headline:not(:has(.analysing))', { hasText: text }).waitFor(),
    title: (text: string) => page.locator('.run-header h1', { hasText: text }).waitFor(),
    runs: page.getByRole('listbox', { name: 'Runs' }).getByRole('option'),
    button: (name: string) => page.getByRole('button', { name, exact: true }),
  }
}

function processTable() {
  return execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith('Z'))
    .map(([pid, parent]) => ({ pid: Number(pid), parent: Number(parent) }))
}

export function descendantsOf(root: number, table = processTable()): number[] {
  return table.filter(({ parent }) => parent === root).flatMap(({ pid }) => [pid, ...descendantsOf(pid, table)])
}

export const stillAlive = (pids: number[]) => processTable().filter(({ pid }) => pids.includes(pid))

export const kernelSource = 'kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }\n'

/** A workload of one write, kernel and read, which then does `more`. */
export function writeWorkload(folder: string, more = '') {
  writeFileSync(join(folder, 'twice.cl'), kernelSource)
  const path = join(folder, 'twice.mjs')
  writeFileSync(
    path,
    `export const params = { floats: 64 }
export default async (cl, { floats }) => {
  const queue = cl.queue('main')
  const buffer = cl.buffer('x', Float32Array, floats)
  const host = new Float32Array(floats).fill(1)
  queue.write(buffer, host)
  queue.run(cl.build('twice.cl').kernel('twice'), { args: [buffer], global: floats })
  await queue.read(buffer, host, { blocking: true })
  cl.check('doubled', host, () => 2)
  console.log('doubled', floats, 'floats')
  ${more}
}
`,
  )
  return path
}

export const waitsForever = `const never = cl.userEvent()
  queue.marker({ after: [never] })
  await queue.finish()`
