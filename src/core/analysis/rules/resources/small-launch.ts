import { formatCount, formatNs, formatPercent, plural } from '../../../units.ts'
import { workingNs } from '../../attribution/working-time.ts'
import { formatSize, timeOfSize, type LaunchSize } from '../../usage/launch-sizes.ts'
import type { LossFinding } from '../lost-time/rule.ts'
import { noteShare, warningShare, type KernelTotals, type ResourceContext, type ResourceRule } from './rule.ts'
import { workItemsOf } from '../../../trace/launch.ts'

/** A shorter launch is mostly the fixed cost of launching, which more work-items would not lower. */
const shortestNs = 50_000
const leastComputeShare = 0.2
/** A launch that can use more of the device than this is fine. */
const mostFill = 0.5

/** The most that a launch can use of the device's compute units, and of the lanes in each. Both are from 0 to 1. */
function fillOf({ global, local }: LaunchSize, computeUnits: number, multiple: number) {
  const items = workItemsOf(global)
  // Left to itself, a driver is taken to spread the work as well as can be.
  const groupSize = local ? workItemsOf(local) : Math.min(items, multiple)
  const groups = local
    ? workItemsOf(global.map((size, axis) => Math.ceil(size / local[axis])))
    : Math.ceil(items / groupSize)
  return {
    groups,
    groupSize,
    units: Math.min(groups / computeUnits, 1),
    lanes: groupSize / (Math.ceil(groupSize / multiple) * multiple),
  }
}

function findingOf(
  context: ResourceContext,
  { name, launches = [], limits, longest }: KernelTotals,
  all: { readonly kernelsNs: number; readonly computeNs: number },
): LossFinding | null {
  if (launches.length === 0 || !limits) return null
  const { device } = launches[0]
  const { computeUnits, type } = context.source.header.devices[device]
  const { summary, model } = context.losses.devices[device]
  const { computeNs, kernelOverlapNs } = summary
  const spanNs = workingNs(summary)
  // The launches that are judged are those of one device, so the other devices' kernels do not count either.
  const allKernelsNs = all.kernelsNs * (computeNs / all.computeNs || 1)
  // An FPGA runs a single work-item as a pipeline, and kernels that run together fill a device between them.
  if (!computeUnits || type === 'accelerator' || kernelOverlapNs > computeNs / 2) return null
  const multiple = Math.max(limits.preferredMultiple, 1)
  const small = launches
    .filter((size) => size.device === device && workItemsOf(size.global) > 0 && size.timedNs >= shortestNs * size.timed)
    .map((size) => ({ size, ...fillOf(size, computeUnits, multiple) }))
    .filter(({ units, lanes }) => units * lanes <= mostFill)
  const smallNs = small.reduce((sum, { size }) => sum + timeOfSize(size), 0)
  const costNs = Math.round(
    small.reduce((sum, { size, units, lanes }) => sum + timeOfSize(size) * (1 - units * lanes), 0),
  )
  if (costNs === 0 || smallNs < leastComputeShare * allKernelsNs || costNs < noteShare * spanNs) return null

  const [{ size, groups, groupSize, units, lanes }] = small
  const items = plural(workItemsOf(size.global), 'work-item')
  const [fewGroups, badSize] = [units < 1, lanes < 1 && size.local !== null]
  const problems = [
    fewGroups &&
      `${size.local ? '' : 'at best '}${plural(groups, 'work-group')} can use only ${formatCount(groups)} of the device's ${formatCount(computeUnits)} compute units`,
    lanes < 1 &&
      `a group of ${formatCount(groupSize)} uses ${formatPercent(lanes)} of the lanes that it occupies, since the driver prefers multiples of ${multiple}`,
  ]
  const { sharesCoresWithHost } = model
  const count = small.reduce((sum, each) => sum + each.size.count, 0)
  return {
    rule: 'small-launch',
    // A CPU's compiler may fill the lanes from a loop inside the kernel.
    severity: costNs >= warningShare * spanNs && !sharesCoresWithHost ? 'warning' : 'note',
    cause: `Kernel "${name}" can use only ${formatPercent(Math.max(units * lanes, 0.01))} of the device.`,
    message:
      `Kernel "${name}" took ${formatPercent(smallNs / allKernelsNs)} of the kernels' time in launches of ${items}` +
      `${size.local ? ` (global ${formatSize(size.global)}, local ${formatSize(size.local)})` : ''}: ${problems.filter(Boolean).join(', and ')}. ` +
      `Filling the device would save at most ${formatNs(costNs)}.` +
      (sharesCoresWithHost && lanes < 1
        ? ' On a CPU, a kernel that uses vector types may fill the lanes by itself.'
        : ''),
    fix: [
      (fewGroups || !badSize) &&
        `Split the work over more work-items, at least ${formatCount(computeUnits * multiple)} here and better several times that, or handle several inputs in one launch.`,
      badSize &&
        `Use a local size that is a multiple of ${multiple}, up to ${formatCount(limits.maxWorkGroupSize)}, or pass NULL.`,
    ]
      .filter(Boolean)
      .join(' '),
    count,
    commands: longest === null ? [] : [longest],
    costNs,
  }
}

/** A costly kernel whose launches are too small for the device, or whose work-groups fit it badly. */
export const smallLaunch: ResourceRule = (context) => ({
  findings() {
    const all = {
      kernelsNs: context.kernels.reduce((sum, { totalNs }) => sum + totalNs, 0),
      computeNs: context.losses.devices.reduce((sum, { summary }) => sum + summary.computeNs, 0),
    }
    return context.kernels.flatMap((kernel) => findingOf(context, kernel, all) ?? [])
  },
})
