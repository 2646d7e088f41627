import { expect, test } from 'vitest'
import { splitAtCommands } from '../../src/core/queries/named-commands.ts'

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
