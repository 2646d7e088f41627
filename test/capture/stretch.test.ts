import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readLaunch } from '../../src/core/trace/launch.ts'
import { CommandFlag } from '../../src/core/trace/model.ts'
import { wholeTrace } from '../../src/core/trace/source.ts'
import { Library } from '../../src/main/library/store/library.ts'
import { readControl } from '../../src/main/record/stream/control.ts'
import { liveFaultsIn } from '../rules/faults.ts'
import { commandLine } from '../support/cli.ts'
import { eventually } from '../support/waiting.ts'
import { namesOf, programs } from './support.ts'

const compile = programs()

function started(...options) {
  const cli = commandLine()
  const situation = options.pop()
  const { seen, ended } = cli.start(['capture', ...options, '--', compile('timing'), situation])
  const reached = (name) => eventually(() => seen.stdout).toContain(name)
  const goOn = (name) => writeFileSync(join(cli.folder, name), '')
  return { cli, seen, ended, reached, goOn }
}

function traceIn({ db }) {
  const library = Library.open(db)
  const trace = wholeTrace(library.source(1, 0))
  library.close()
  return trace
}

test('pause and resume record only what lies between, and nothing outside becomes a finding', async () => {
  const { cli, ended, reached, goOn } = started('--paused', 'in_three_parts')
  for (const [name, command] of Object.entries({ first: 'resume', second: 'pause', third: 'resume' })) {
    await reached(name)
    expect(await cli.run([command, 'last'])).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Run 1 is /) })
    goOn(name)
  }
  expect((await cli.run(['resume', 1])).stdout).toMatch(/already/)
  goOn('end')
  expect((await ended).status).toBe(0)

  const trace = traceIn(cli)
  expect(namesOf(trace, 'commands')).toEqual(['clEnqueueMapBuffer', 'clEnqueueWriteBuffer', 'add'])
  expect(namesOf(trace, 'calls').filter((name) => /Create|Build|SetKernel/.test(name))).toEqual([])
  expect(trace.pauses.map(({ nextCommand, resumed }) => [nextCommand, resumed])).toEqual([
    [0, true],
    [2, true],
  ])
  expect(trace.commands.flags[1] & CommandFlag.pinned).toBeTruthy()
  expect(readLaunch(trace, trace.commands.detail[2]).arguments[2].bytes).toEqual(Uint8Array.of(77, 0, 0, 0))

  const { status, devices } = await cli.json(['show', 1])
  expect([status, liveFaultsIn(trace)]).toEqual(['complete', []])
  expect(devices[0].pausedNs).toBeGreaterThan(0)
  expect((await cli.run(['check', 1])).status).toBe(0)
  expect(await cli.run(['pause', 1])).toMatchObject({ stderr: expect.stringMatching(/no longer recording/) })
})

test('the run is stored when its duration ends, and the program goes on to its own end', async () => {
  const { cli, seen, ended, reached, goOn } = started('--duration', '1', 'outlasts')
  await reached('stored')
  await eventually(() => seen.stderr).toMatch(/^Run 1: timing \(complete/m)
  const stored = await cli.json(['show', 1])
  expect(stored.commandCount).toBeLessThanOrEqual(11)
  expect(stored.findings.map(({ rule }) => rule).filter((rule) => /hang|unfinished|leak/.test(rule))).toEqual([])
  goOn('stored')
  const { status, stderr } = await ended
  expect([status, stderr]).toEqual([7, expect.not.stringContaining('could not be written')])
  expect((await cli.json(['show', 1])).commandCount).toBe(stored.commandCount)
})

test('a delay ends by itself, and one that outlasts the program leaves an empty run that is complete', async () => {
  const { cli, ended, reached, goOn } = started('--delay', '0.05', 'in_three_parts')
  await reached('first')
  await eventually(async () => readControl(join(`${cli.db}-work`, '1', 'repetition-0'))?.state).toBe('on')
  for (const name of ['first', 'second', 'third', 'end']) goOn(name)
  await ended
  expect(namesOf(traceIn(cli), 'commands').at(-1)).toBe('add')

  const late = await cli.run(['capture', '--delay', '1000', '--', compile('timing'), 'tiny', 10])
  expect([late.status, late.stderr]).toEqual([
    0,
    expect.stringMatching(/complete[^]*no command while the recording was on/),
  ])
})
