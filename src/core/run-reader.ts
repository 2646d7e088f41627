import { findPhases } from './analysis/phases/find-phases.ts'
import type { Phases } from './analysis/phases/phases.ts'
import type { DeviceMemory } from './run/memory.ts'
import { memoryCache, rememberIn, rememberNothing, type Remember } from './byte-cache.ts'
import type { Trace } from './trace/model.ts'
import { sourceOf, type TraceSource } from './trace/source.ts'

/** The part of `OpenRun` that the timeline and the queries are built on. */
export interface RunReader {
  readonly source: TraceSource
  /** Stores a small JSON value with the run. */
  readonly remember: Remember
  /** Keeps the latest value of a name in memory. */
  kept<Value>(name: string, key: unknown, compute: () => Value): Value
  phases(): Phases
  memory(): readonly DeviceMemory[]
}

/** For a trace that belongs to no run, such as a predicted one, and so has no memory of its own. */
export function readerOf(trace: Trace): RunReader {
  const source = sourceOf(trace)
  const remember = rememberIn(memoryCache())
  return {
    source,
    remember,
    kept: rememberNothing,
    phases: () => findPhases(source, remember),
    memory: () => [],
  }
}
