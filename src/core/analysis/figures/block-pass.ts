import type { Remember } from '../../byte-cache.ts'
import type { TraceSource } from '../../trace/source.ts'

/** A trace, and where to keep what is derived from it. */
export interface Reading {
  readonly source: TraceSource
  readonly remember: Remember
}

/** Something that is worked out from every block of commands in turn. Its result is plain JSON, kept under its name. */
export interface BlockPass<Result> {
  readonly name: string
  /** Yields after each block. */
  readonly read: (source: TraceSource) => Generator<void, Result>
}

function resultsOf<Result>(source: TraceSource, passes: readonly BlockPass<Result>[]): Result[] {
  const readers = passes.map(({ read }) => read(source))
  for (;;) {
    const steps = readers.map((reader) => reader.next())
    if (steps[0].done) return steps.map(({ value }) => value as Result)
  }
}

export const resultOf = <Result>({ source, remember }: Reading, pass: BlockPass<Result>): Result =>
  remember(pass.name, null, () => resultsOf(source, [pass])[0])

/** Leaves the results for `resultOf`. The passes take each block in turn, so it is decoded and estimated only once. */
export function runTogether({ source, remember }: Reading, passes: readonly BlockPass<unknown>[]): void {
  let results: unknown[] | undefined
  passes.forEach(({ name }, index) => remember(name, null, () => (results ??= resultsOf(source, passes))[index]))
}
