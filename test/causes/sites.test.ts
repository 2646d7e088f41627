import { expect, test } from 'vitest'
import { simulate } from '../support/simulate.ts'
import { judged, pipeline } from './support.ts'

test.each([
  ['blas::Buffer<float>::Write(blas::Queue const&, unsigned long) const', 'blas::Buffer<float>::Write'],
  ['(anonymous namespace)::upload(int)', '(anonymous namespace)::upload'],
  ['main', 'main'],
])('a finding names the caller %s briefly where it has no line', (name, brief) => {
  const trace = simulate(pipeline({ queues: 1 }))
  const { losses } = judged({ ...trace, sites: trace.sites.map(() => ({ function: name })) })
  expect(losses[0].message).toContain(`Write #3 to "in 1" (${brief}) waited`)
})
