import type { CallOrigin } from '../../../run/summary.ts'
import { Role, none } from '../../../trace/model.ts'
import { scan } from '../../../trace/source.ts'
import { formatCount, formatNs } from '../../../units.ts'
import { fewestIterations } from '../../phases/loops/model.ts'
import type { LossFinding } from '../lost-time/rule.ts'
import {
  beforeLoopNs,
  heaviestByCall,
  LineTallies,
  noteShare,
  partOfLoop,
  warningShare,
  type ResourceContext,
  type ResourceRule,
} from './rule.ts'

/** The functions that make something which a program needs only once, and what that is. */
const madeBy: readonly (readonly [RegExp, string])[] = [
  [/^cl(Build|Compile|Link)Program$/, 'program'],
  [/^clCreateContext/, 'context'],
  [/^clCreateCommandQueue/, 'queue'],
  [/^cl(Create|Clone)Kernel/, 'kernel object'],
]

class Calls {
  count = 0
  /** Those in the second half of their loop. */
  laterCount = 0
  totalNs = 0
  longestNs = 0
  beforeLoopNs = 0
  /** The distinct builds among them, as far as they were recorded. */
  readonly builds = new Set<number>()

  add(ns: number, build: number, isLater = false): void {
    this.count++
    if (isLater) this.laterCount++
    this.totalNs += ns
    this.longestNs = Math.max(this.longestNs, ns)
    if (build !== none) this.builds.add(build)
  }

  /** One is needed, and that may be the slowest. */
  get costNs(): number {
    return this.totalNs - this.longestNs
  }
}

interface Repetition {
  readonly call: string
  readonly origin: CallOrigin
  readonly calls: Calls
  /** The time of which their cost is a part. */
  readonly wholeNs: number
  /** Null for the same code built again and again, whether in a loop or not. */
  readonly iterations: number | null
}

function repetitionsOf(context: ResourceContext): Repetition[] {
  const { source, lines, startNs, endNs } = context
  const { strings, threads, processes, devices, builds = [] } = source.header
  const isMaking = Uint8Array.from(strings, (name) => Number(madeBy.some(([pattern]) => pattern.test(name))))
  const inLoops = new LineTallies(context, () => new Calls())
  const alike = new Map<number, Pick<Repetition, 'call' | 'origin' | 'calls'> & { process: number }>()
  for (const { role, first, length } of scan(source, 'calls', ['role'])) {
    if (!role.includes(Role.create) && !role.includes(Role.build)) continue
    const { name } = source.load('calls', ['name'], first, first + length)
    if (!name.some((each) => isMaking[each])) continue
    const columns = ['status', 'site', 'thread', 'target', 'enterNs', 'exitNs'] as const
    const { status, site, thread, target, enterNs, exitNs } = source.load('calls', columns, first, first + length)
    for (let row = 0; row < length; row++) {
      const ns = exitNs[row] - enterNs[row]
      if (!isMaking[name[row]] || status[row] !== 0 || !(ns >= 0) || !context.holds(enterNs[row])) continue
      const build = role[row] === Role.build && builds[target[row]]?.code ? target[row] : none
      const { process } = threads[thread[row]]
      for (const loop of context.loopsAt(process, enterNs[row])) {
        const isLater = enterNs[row] >= loop.groups.startNs[loop.groups.startNs.length >> 1]
        const calls = inLoops.of(loop, name[row], site[row])
        calls.add(ns, build, isLater)
        calls.beforeLoopNs += beforeLoopNs(loop, enterNs[row], ns)
      }
      if (build === none) continue
      if (!alike.has(build))
        alike.set(build, {
          call: lines.call(strings[name[row]], lines.of(site[row])),
          origin: { site: site[row], name: name[row] },
          calls: new Calls(),
          process,
        })
      alike.get(build)!.calls.add(ns, build)
    }
  }
  // A program may well build its code once for each device, and once more to try it.
  const devicesOfRank = Map.groupBy(devices, ({ rank }) => rank)
  const again = [...alike.values()].filter(
    ({ calls, process }) => calls.count > (devicesOfRank.get(processes[process].rank)?.length ?? 1) + 1,
  )
  // Processes run side by side, so their costs do not add up.
  const sameCode = Array.from(
    Map.groupBy(again, ({ call, process }) => `${process} ${call}`).values(),
    (ofLine): Repetition => {
      const [{ call, origin }] = ofLine
      const sum = new Calls()
      for (const { calls } of ofLine) {
        sum.count += calls.count
        sum.totalNs += calls.totalNs
        sum.longestNs += calls.longestNs
        for (const build of calls.builds) sum.builds.add(build)
      }
      return { call, origin, calls: sum, wholeNs: endNs - startNs, iterations: null }
    },
  )
  const everyIteration = inLoops.all().flatMap(({ loop, call, origin, tally: calls }): Repetition[] => {
    const { ns, iterations } = partOfLoop(context, loop)
    // A library that builds each kernel when it is first needed does so in the first few iterations.
    const isRegular =
      calls.count >= Math.max(iterations / 2, fewestIterations) &&
      (iterations < loop.iterations / 2 ? startNs >= loop.startNs + loop.warmUpNs : calls.laterCount >= calls.count / 4)
    return isRegular && !sameCode.some((each) => each.call === call)
      ? [{ call, origin, calls, wholeNs: ns + calls.beforeLoopNs, iterations }]
      : []
  })
  return [...sameCode, ...everyIteration]
}

function findingOf({ call, origin, calls, wholeNs, iterations }: Repetition): LossFinding {
  const { count, totalNs, costNs, builds } = calls
  const [, what] = madeBy.find(([pattern]) => pattern.test(call.split(' ')[0]))!
  const differ = iterations !== null && builds.size > count / 2
  const took = `which took ${formatNs(totalNs)} of ${iterations === null ? `the ${formatNs(wholeNs)} recorded` : `the loop's ${formatNs(wholeNs)}`}`
  const same = builds.size > 1 ? `the same ${formatCount(builds.size)} programs` : 'the same code'
  return {
    rule: 'repeated-build',
    // Different code each time may be the point, as in a tuner.
    severity: costNs >= warningShare * wholeNs && !differ ? 'warning' : 'note',
    cause: `${call} makes ${iterations === null ? 'the same' : 'a'} ${what} ${formatCount(count)} times.`,
    message:
      iterations === null
        ? `${call} built ${same} with the same options ${formatCount(count)} times, ${took}.`
        : `${call} made ${differ ? 'a different' : 'a'} ${what} ${formatCount(count)} times in ${formatCount(iterations)} iterations, ${took}.`,
    fix: differ
      ? 'If only a constant changes, build once and pass it as a kernel argument. Otherwise keep the built programs, by source and options.'
      : what === 'program'
        ? 'Build once, before the loop, and keep the program and its kernels.'
        : `Create the ${what} once, before the loop, and keep it.`,
    count,
    commands: [],
    origin,
    costNs,
  }
}

/** A program, context, queue or kernel object that is made again and again. */
export const repeatedBuild: ResourceRule = (context) => ({
  findings: () =>
    heaviestByCall(
      repetitionsOf(context).filter(({ calls, wholeNs }) => calls.costNs > 0 && calls.costNs >= noteShare * wholeNs),
      ({ calls }) => calls.costNs,
    ).map(findingOf),
})
