import { join } from 'node:path'
import type { Trace } from '../../src/core/trace/model.ts'
import { readRunFile } from './files.ts'
import { packageRoot } from '../../src/main/paths.ts'

export const examplePath = (name: string): string => join(packageRoot, 'examples', name)

/** A repetition of a file in `examples/`, such as `h100-one-queue-pinned.csv`, without a library. */
export async function exampleTrace(name: string, repetition = 0): Promise<Trace> {
  return (await readRunFile(examplePath(name))).repetitions[repetition].trace
}
