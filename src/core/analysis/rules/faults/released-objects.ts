import { describeCall } from '../../../trace/describe.ts'
import type { LateUse } from '../../../trace/header.ts'
import { rowOf } from '../../../trace/ids.ts'
import { Role, none } from '../../../trace/model.ts'
import type { TraceSource } from '../../../trace/source.ts'
import { excerptWith } from '../../segments/excerpt.ts'
import type { Fault } from './rule.ts'
import { Problem, type Words } from './tally.ts'

// The part of `use-after-release` that ingest has found by counting references.

function fixFor({ object, releasesAgain }: LateUse): string {
  if (object === 'allocation') return 'Free each allocation once.'
  if (releasesAgain)
    return 'Release an object once for its creation and once for each retain. A query gives no reference.'
  const why = object === 'sampler' ? ' A kernel does not keep its arguments alive.' : ''
  return `Release the ${object} only after its last use, or retain it for each part of the program that keeps it.${why}`
}

function findingOf(source: TraceSource, use: LateUse): Fault {
  const { object, call, release, releasesAgain, count } = use
  const trace = excerptWith(source, { calls: release === undefined ? [call] : [release, call] })
  const describe = (id: number) => describeCall(trace, rowOf(trace, 'calls', id))
  const [again, released] = object === 'allocation' ? ['frees', 'freed'] : ['releases', 'released']
  const by = release === undefined ? 'the program' : describe(release)
  const words: Words = {
    rule: 'use-after-release',
    // An event lives on until its command has finished, and the program may know that it has not.
    severity: object === 'event' && !releasesAgain ? 'warning' : 'error',
    message: `${describe(call)} ${releasesAgain ? again : 'uses'} ${/^[ae]/.test(object) ? 'an' : 'a'} ${object} that ${by} had already ${released}.`,
    fix: fixFor(use),
  }
  const { role, target } = source.load('calls', ['role', 'target'], call, call + 1)
  const problem = new Problem(words)
  problem.add(null, role[0] === Role.enqueue ? target[0] : none)
  problem.occursIn(trace, rowOf(trace, 'calls', call))
  return { ...problem.finding(words), count }
}

export function releasedObjectFindings(source: TraceSource): Fault[] {
  const { has, lateUses = [] } = source.header
  // An unrecorded call may have retained the object, or made a new one with the same handle.
  return has.everyCall ? lateUses.map((use) => findingOf(source, use)) : []
}
