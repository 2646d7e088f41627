// The command that a finding holds up as its example has the property that the finding claims.
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { CommandFlag, movesBytes } from '../../src/core/trace/model.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { randomProgram, runRandom } from '../graph/random-program.ts'
import { opened } from '../support/opened.ts'

/** Whether two commands touch a byte in common, which one of them may write. */
const conflict = (first, second) =>
  first.touches.some((a) =>
    second.touches.some(
      (b) => a.root === b.root && (a.writes || b.writes) && a.bytes.some((at) => b.bytes.includes(at)),
    ),
  )
const races = ({ first, second }) => conflict(first, second) && !first.before.has(second) && !second.before.has(first)

/** `first` and `second` are the commands that the message names first. */
const claims = {
  'buffer-race': races,
  'host-memory-race': races,
  'polling-only': (named) => races(named) && named.first.beforeByPolls.has(named.second),
  'blocking-write-only': ({ first, second, trace }) =>
    first.before.has(second) && trace.commands.flags[second.id] & CommandFlag.blocking,
  'single-queue': ({ first, second, trace }) =>
    first.queue === second.queue && trace.queues[trace.commands.queue[first.id]].order === 'in-order',
  'buffer-reuse': ({ first, second }) => conflict(first, second) && first.beforeByPolls.has(second),
  'needless-wait': ({ first, second }) => !conflict(first, second) && first.before.has(second),
  'driver-serialized': ({ first, second }) => !first.before.has(second),
  'pageable-memory': ({ first, trace }) => trace.commands.flags[first.id] & CommandFlag.pageable,
  'small-transfers': ({ first, trace }) => movesBytes(trace.commands.kind[first.id]),
  'unfinished-work': ({ first, trace }) => trace.commands.status[first.id] > 0,
}

test('in random programs', async () => {
  const judged = new Set()
  const holds = (program) => {
    const { trace, commands } = runRandom(program)
    for (const { rule, message } of opened(trace).summary(wholeRun).findings) {
      const [first, second] = [...message.matchAll(/#(\d+)/g)].map(([, id]) => commands[id])
      if (!claims[rule] || message.includes('behind earlier work')) continue
      expect(claims[rule]({ first, second, trace }), message).toBeTruthy()
      judged.add(rule)
    }
  }
  await fc.assert(fc.property(randomProgram, holds), { seed: 11, numRuns: 1000 })
  expect([...judged]).toEqual(expect.arrayContaining(['buffer-race', 'single-queue', 'buffer-reuse', 'needless-wait']))
})
