import { rowsOf } from '../columns/table.ts'
import { runId } from './ids.ts'
import { MemoryType, none, type Trace, type TraceHeader } from './model.ts'

const memoryNouns = Object.keys(MemoryType)

/** What every page and report calls a device. Those that share a name are numbered from 1. */
export function deviceLabel({ devices }: Pick<TraceHeader, 'devices'>, device: number): string {
  const { name } = devices[device]
  const twins = devices.filter((other) => other.name === name)
  return twins.length > 1 ? `${name} #${twins.indexOf(devices[device]) + 1}` : name
}

export function memoryName(trace: Trace, memory: number): string {
  const { name, type, root } = trace.memories
  if (type[memory] === MemoryType.host) return 'host memory'
  const noun =
    type[memory] === MemoryType.buffer && root[memory] !== memory && type[root[memory]] !== MemoryType.svm
      ? 'sub-buffer'
      : memoryNouns[type[memory]]
  return trace.strings[name[memory]] || `${noun} ${runId(trace, 'memories', memory)}`
}

/** Such as `main.c:42`, or null when nothing is known of where the call was made. */
export function siteName(trace: Trace, call: number): string | null {
  const site = call === none ? undefined : trace.sites[rowsOf(trace.calls, 'site', call, call + 1)[0]]
  if (site?.file) return `${site.file.split(/[/\\]/).at(-1)}${site.line ? `:${site.line}` : ''}`
  // A C++ function's parameters would swamp the sentence that names it.
  return site?.function?.replace(/(?<=\w|>)\(.*\)( const)?$/, '') ?? null
}
