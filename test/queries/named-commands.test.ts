import { expect, test } from 'vitest'
import { splitAtCommands } from '../../src/core/queries/named-commands.ts'
import { judge } from '../causes/support.ts'

const commands = [
  { command: 1, name: 'read #1' },
  { command: 4, name: 'kernel "sum<(a|b)>" #40' },
  { command: 2, name: 'command buffer #2' },
]

test.each([
  ['Read #1 follows kernel "sum<(a|b)>" #40.', '[1 Read #1] follows [4 kernel "sum<(a|b)>" #40].'],
  ['read #12, thread #1 and GPU #1', 'read #12, thread #1 and GPU #1'],
  ['read #1 of "read #1"', '[1 read #1] of "read #1"'],
  ['within command buffer #2, write #2', 'within [2 command buffer #2], write #2'],
])('%s', (text, marked) => {
  const pieces = splitAtCommands(text, commands)
  expect(pieces.map((one) => (one.name ? `[${one.command} ${one.name}]` : one)).join('')).toBe(marked)
})

test('a finding on several devices has the commands that it names in its evidence', () => {
  const { findings } = judge((cl) => {
    for (const device of [0, 1, 2, 3]) {
      const queue = cl.queue(`on ${device}`, { device })
      const ms = device + 1
      for (let step = 0; step < 16; step++) {
        const data = cl.buffer('')
        queue.write(data, { ms })
        queue.run('scale', { writes: [data], ms })
      }
      queue.finish()
    }
  })
  const { message, commands: evidence } = findings.find(({ rule }) => rule === 'single-queue')
  const named = [...message.matchAll(/#(\d+)/g)].map(([, id]) => Number(id))
  expect(Math.min(...named)).toBeGreaterThanOrEqual(3 * 32)
  expect(evidence.slice(0, 2).toSorted()).toEqual(named.toSorted())
})
