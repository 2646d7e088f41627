import type * as api from '../api.ts'
import type { CommandOptions } from './enqueuer.ts'
import { Kernel } from './kernel.ts'
import { requireKnown } from './options.ts'
import type { Session } from './session.ts'
import { shown, whole } from './values.ts'

export const launchHints: Readonly<Record<number, string>> = {
  [-54]: '"local" must divide "global", and stay within the work-group size of the device and the kernel.',
}

export function requireKernel(kernel: unknown): asserts kernel is Kernel {
  if (!(kernel instanceof Kernel)) throw new Error(`run takes a kernel first, not ${shown(kernel)}.`)
}

function dimensionsOf(sizes: api.Sizes, what: string, least: number): number {
  if (!Array.isArray(sizes)) {
    whole(sizes, what, least)
    return 1
  }
  if (sizes.length < 1 || sizes.length > 3) throw new Error(`${what} must have 1 to 3 dimensions, not ${sizes.length}.`)
  for (const size of sizes) whole(size, what, least)
  return sizes.length
}

/** Checks a launch and sets its arguments. Returns its number of dimensions. */
export function prepareLaunch(session: Session, kernel: Kernel, launch: CommandOptions<api.Launch>): number {
  requireKnown('run', launch)
  const { args, global, local, offset } = launch ?? ({} as api.Launch)
  session.requireOwn(kernel, 'kernel')
  const dimensions = dimensionsOf(global, '"global"', 1)
  if (
    (local !== undefined && dimensionsOf(local, '"local"', 1) !== dimensions) ||
    (offset !== undefined && dimensionsOf(offset, '"offset"', 0) !== dimensions)
  ) {
    throw new Error('"local" and "offset" must have as many dimensions as "global".')
  }
  if (args !== undefined) kernel.setAll(args)
  kernel.requireReady()
  return dimensions
}
