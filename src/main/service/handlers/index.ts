import type { Areas } from '../../../protocol/areas.ts'
import type { Handlers } from '../context.ts'

/** A thread loads only the areas that it is asked about. */
export const handlerModules: { [Area in keyof Areas]: () => Promise<{ handlers: Handlers<Areas[Area]> }> } = {
  commands: () => import('./commands.ts'),
  compare: () => import('./compare.ts'),
  files: () => import('./files.ts'),
  library: () => import('./library.ts'),
  loops: () => import('./loops.ts'),
  predict: () => import('./predict.ts'),
  record: () => import('./record.ts'),
  timeline: () => import('./timeline.ts'),
  tuning: () => import('./tuning.ts'),
  verdict: () => import('./verdict.ts'),
}
