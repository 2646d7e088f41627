// The output of a program that is captured from the window.
import { expect, test } from 'vitest'
import { OutputTail } from '../../src/main/record/recording/output.ts'
import { capture, programs } from './support.ts'

const compile = programs()
const lines = 'out 1\nerror 2\nout 3\n'

test('lines that were never flushed are kept, in order, after a crash', async () => {
  const { run } = await capture([compile('prints'), 'crash'])
  expect(run).toMatchObject({ status: 'crashed', output: lines })
})

test('they appear while the program hangs', async () => {
  const stop = new AbortController()
  const observers = { signal: stop.signal, onOutput: (text) => text.includes('3') && stop.abort() }
  const { run } = await capture([compile('prints'), 'hang'], { observers })
  expect(run).toMatchObject({ status: 'cancelled', output: lines })
})

test('a prompt reads the end of its input', async () => {
  const { run } = await capture(['sh', '-c', 'read a || read b </dev/tty || echo nothing'])
  expect(run.output).toBe('nothing\n')
})

test('a long output keeps its end, and says so', async () => {
  const { run } = await capture(['seq', '100000'])
  const [notice, ...kept] = run.output.trimEnd().split('\n')
  expect(notice).toBe('[The start of the output was cut.]')
  expect(kept.length).toBeGreaterThan(10_000)
  expect(kept).toEqual(kept.map((_, index) => String(100_001 - kept.length + index)))
})

function tailOf(pieces, length = 1000) {
  const tail = new OutputTail(length)
  for (const piece of pieces) tail.add(piece)
  return tail.text
}

test.each([
  ['\x1b[1;31mred\x1b[0m\n', 'red\n'],
  ['\x1b]0;title\x07text', 'text'],
  ['10%\r50%\r\x1b[K100%\r\ndone\x07', '100%\ndone'],
  ['half a code \x1b[3', 'half a code '],
  [`first\n${'50%\r'.repeat(2000)}end`, 'first\nend'],
])('case %#: codes are not shown, wherever the pieces are cut', (printed, shown) => {
  for (let size = 1; size <= 20; size++) expect(tailOf(printed.match(new RegExp(`[^]{1,${size}}`, 'g')))).toBe(shown)
})

test('one endless line is cut too', () => {
  expect(tailOf(['first\n', ...'abcdefghijklmnopqrstuvwxyz'], 4)).toBe('[The start of the output was cut.]\nwxyz')
})
