import { expect, test } from 'vitest'
import { findPhases } from '../../src/core/analysis/phases/find-phases.ts'
import { scopeNamed } from '../../src/core/analysis/phases/phases.ts'
import { blockRows, sourceOf } from '../../src/core/trace/source.ts'
import { traceOf } from '../trace/support.ts'

const sourceWith = (kinds) =>
  sourceOf(traceOf(kinds.map((kind, i) => ({ kind, start: 10 * i + 10, end: 10 * i + 15 }))))
const partsOf = (kinds) =>
  findPhases(sourceWith(kinds)).parts.map(({ name, firstCommand, endCommand }) => [name, firstCommand, endCommand])

test('maps around the real work are set-up and tear-down', () => {
  expect(partsOf(['map', 'fill', 'write', 'map', 'kernel', 'unmap'])).toEqual([
    ['set-up', 0, 2],
    ['main-phase', 2, 5],
    ['tear-down', 5, 6],
  ])
  expect(partsOf(['write', 'kernel', 'read', 'marker'])).toEqual([])
})

test('phases reach across blocks', () => {
  const kinds = [...Array(blockRows + 1).fill('map'), 'kernel', 'read', ...Array(blockRows).fill('unmap')]
  const { main, devices } = findPhases(sourceWith(kinds))
  const kernelNs = 10 * (blockRows + 1)
  expect(main).toMatchObject({ firstCommand: blockRows + 1, endCommand: blockRows + 3, endNs: kernelNs + 15 })
  expect(devices).toEqual([
    { setUpUntilNs: kernelNs, tearDownFromNs: kernelNs + 5, compilingLaunches: [], lateStarts: [] },
  ])
})

test('every run has a main phase to compare, and other names are refused with the choices', () => {
  const named = (kinds, name) => scopeNamed(sourceWith(kinds).header, () => findPhases(sourceWith(kinds)), name)
  expect(named(['map', 'kernel'], 'main-phase')).toMatchObject({ type: 'phase', firstCommand: 1, endCommand: 2 })
  expect(named(['kernel'], 'main-phase')).toEqual({ type: 'run' })
  expect(() => named(['map', 'kernel'], 'tear-down')).toThrow('Its scopes are: run, set-up, main-phase.')
})
