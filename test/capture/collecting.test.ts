import { spawnSync } from 'node:child_process'
import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Role } from '../../src/core/trace/model.ts'
import { captureTools } from '../../src/main/record/capture/build.ts'
import { openInjection } from '../../src/main/record/capture/environment.ts'
import { ingestIntoMemory } from '../../src/main/record/ingest/ingest.ts'
import { scratchFolder } from '../support/cli.ts'
import { capture, habits, programs, rulesOf, timedCount } from './support.ts'

const compile = programs()
const program = () => compile('collecting', ['-g', '-rdynamic'])

test("the program's threads ask only about commands that their waits covered", async () => {
  const environment = habits(compile, { QUERIES_BLOCK: '1' })
  const { run, trace } = await capture([program(), 'beside_stuck_queue'], { environment, timing: 'all' })
  expect(run.status, run.error).toBe('complete')
  expect([timedCount(trace), trace.commands.length]).toEqual([2003, 2006])
})

test('a wait keeps the times of all that it covered, in other queues too', async () => {
  const { run, trace } = await capture([program(), 'killed_after_chain'])
  expect(run.status).not.toBe('complete')
  expect([timedCount(trace), trace.commands.length]).toEqual([4, 4])
})

test("a command's times are its own when an unknown event gets its handle", async () => {
  const { run, trace } = await capture([program(), 'foreign_events'], {
    environment: { OPENCL_LAYERS: compile('extensions-layer', ['-shared', '-fPIC']), LATER_REVISION: '1' },
  })
  expect(Array.from(trace.raw.start, String)).toEqual(run.output.trim().split(/\s+/))
})

test('threads that share an id stay apart', async () => {
  const { trace, summary } = await capture([program(), 'threads_in_turn', '5'])
  expect(trace.threads.map(({ name }) => name)).toEqual(['main', ...Array(5).fill('thread 4242')])
  expect(rulesOf(summary, 'error')).toEqual([])
})

test('a loop that flushes and polls many events leaves few records', async () => {
  const folder = scratchFolder()
  const injection = await openInjection((await captureTools()).library)
  const { status } = spawnSync(program(), ['polls', '300000'], { env: injection.environment(process.env, folder) })
  await injection.close()
  expect(status).toBe(0)
  // Each call's record would take 56 bytes, and the file grows in steps of half a MiB.
  const bytes = readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0)
  expect(bytes).toBeLessThanOrEqual(2 ** 20)
  const { calls, commands } = ingestIntoMemory(folder)
  expect(calls.role.filter((role) => role === Role.pollFinished)).toHaveLength(1)
  expect(calls.role).toContain(Role.poll)
  expect(commands.length).toBe(101)
})
