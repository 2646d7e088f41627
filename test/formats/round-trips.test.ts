import { expect, test } from 'vitest'
import { shapedTrace } from '../../bench/support/shapes.ts'
import { noteOnUnrecorded } from '../../src/core/trace/gaps.ts'
import { blockRows } from '../../src/core/trace/source.ts'
import { chromeOf, csvOf, figures, traceOf } from './support.ts'

const writers = { CSV: csvOf, 'a Chrome trace': chromeOf }

test.each(Object.keys(writers))('a run with missing commands has no verdict after %s either', async (format) => {
  const trace = { ...shapedTrace('dense', 9), notes: [noteOnUnrecorded('clEnqueueBlurACME')] }
  expect(figures(await traceOf(writers[format](trace)))).toMatchObject([{ verdict: 'unknown', missing: 'commands' }])
})

test.each(Object.keys(writers))('%s keeps the wait lists and figures of more than a block', async (format) => {
  const trace = shapedTrace('out-of-order', blockRows + 500)
  const read = await traceOf(writers[format](trace))
  expect(read.waits.event.join()).toBe(trace.waits.event.join())
  expect(read.commands.waitsEnd.join()).toBe(trace.commands.waitsEnd.join())
  expect(figures(read)).toEqual(figures(trace))
})
