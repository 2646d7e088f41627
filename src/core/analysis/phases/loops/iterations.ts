import { blockRows, type TraceSource } from '../../../trace/source.ts'
import { Follower } from './follower.ts'
import { IterationClock, type IterationFacts } from './iteration-clock.ts'
import { StepFlag } from './lane.ts'
import type { Iteration, Loop } from './model.ts'
import { readSteps } from './steps.ts'

/** Iterations are not stored. Those of a group are found again, from its first command. */
function iterationsOfGroup(
  source: TraceSource,
  { groups, pattern, iterations, endCommand }: Loop,
  group: number,
): Iteration[] {
  const first = group * groups.size
  const count = Math.min(groups.size, iterations - first)
  const found: IterationFacts[] = []
  const timed: Iteration[] = []
  const clock: IterationClock = new IterationClock(
    {
      iteration(facts) {
        if (found.length < count) found.push({ ...facts })
        else if (timed.length < count) finishEarly()
      },
      time(sharing, fromNs, toNs) {
        for (let i = 0; i < sharing && timed.length < count; i++) {
          const { firstCommand, endCommand: end, commands, flags } = found[timed.length]
          const [startNs, endNs] = [i, i + 1].map((done) => Math.round(fromNs + (done * (toNs - fromNs)) / sharing))
          const averaged = sharing > 1 || isCut
          timed.push({
            index: first + timed.length,
            firstCommand,
            endCommand: end,
            commands,
            startNs,
            endNs,
            averaged,
            skipped: (flags & StepFlag.skipped) !== 0,
          })
        }
      },
    },
    groups.startNs[group],
  )
  let isCut = false
  // The time that these iterations share may end far beyond the group, but where the next group begins is known.
  function finishEarly(): void {
    isCut = true
    clock.finishAt(groups.startNs[group + 1])
  }
  const follower = new Follower(pattern, clock, true)
  const until = groups.firstCommand[group + 3] ?? Math.min(endCommand + blockRows, source.lengths.commands)
  readSteps(
    source,
    { ...pattern, firstCommand: groups.firstCommand[group], endCommand: until, withTimes: true },
    {
      step: (lane) => void (lane.id === pattern.lane && timed.length < count && follower.step(lane)),
      interrupt: () => follower.interrupt(),
      isDone: () => timed.length === count,
    },
  )
  return timed
}

/** The iterations `[from, to)` of a loop. It holds a thousandth of the loop at a time. */
export function* iterationsOf(source: TraceSource, loop: Loop, from = 0, to = loop.iterations): Generator<Iteration> {
  const { size } = loop.groups
  for (let group = Math.floor(Math.max(from, 0) / size); group * size < Math.min(to, loop.iterations); group++) {
    yield* iterationsOfGroup(source, loop, group).filter(({ index }) => index >= from && index < to)
  }
}
