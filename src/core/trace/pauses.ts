import type { TraceHeader } from './header.ts'

/** The first command after the last pause before this one, or after the run's last pause. 0 if there is none. */
export const firstCommandSincePause = ({ pauses }: Pick<TraceHeader, 'pauses'>, command = Infinity): number =>
  pauses?.findLast(({ nextCommand }) => nextCommand <= command)?.nextCommand ?? 0
