import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { formatCount } from '../../src/core/units.ts'
import { commandLine } from '../support/cli.ts'
import { examplePath } from '../support/examples.ts'

test('a count is written as in English', async () => {
  const counts = fc.oneof(fc.maxSafeInteger(), fc.integer({ min: -20_000, max: 20_000 }), fc.double())
  await fc.assert(
    fc.property(counts, (count) => {
      fc.pre(!Object.is(count, -0))
      expect(formatCount(count)).toBe(count.toLocaleString('en-US'))
    }),
  )
})

test.each(['Asia/Kathmandu', 'America/St_Johns'])('`list` gives the time in %s', async (timeZone) => {
  const cli = commandLine()
  const { createdAt } = await cli.json(['import', examplePath('h100-one-queue-pinned.csv')])
  const local = new Date(createdAt).toLocaleString('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' })
  expect((await cli.run(['list'], { env: { TZ: timeZone } })).stdout).toContain(local)
})
