import type { Site, TraceHeader } from '../trace/header.ts'
import { baseName, siteTitle } from '../trace/titles.ts'
import { frameSource, type Excerpt } from './source-excerpt.ts'

export interface StackFrame {
  readonly function: string | null
  /** Such as `main.c:42`, or `libsolver.so+0x1a2b` where the line is unknown. */
  readonly place: string
  readonly path: string
  /** It is the user's code, not a library's. */
  readonly own: boolean
  /** Findings and tables name the call by this frame. */
  readonly namesCall: boolean
  readonly source: Excerpt | null
}

/** Innermost first. */
export function callStack({ frames = [] }: TraceHeader, site: Site | undefined): StackFrame[] {
  const { stack = [], frame: naming } = site ?? {}
  return stack.map((index, at) => {
    const frame = frames[index]
    const { file, module = '', offset } = frame
    return {
      function: frame.function ?? null,
      place: file ? siteTitle(frame)! : `${baseName(module)}+${offset}`,
      path: file ?? module,
      own: frame.own ?? false,
      namesCall: at === stack.indexOf(naming!),
      source: frameSource(frame),
    }
  })
}
