import type { Library } from '../../store/library.ts'
import { withSource } from '../source.ts'
import { hasMagic } from './layout.ts'
import { readQscope } from './read.ts'

/**
 * The run that a `.qscope` file holds, if the library has it already under the same name and notes. A run's start, to the
 * millisecond, tells it from others. Gives nothing for other files, also damaged ones, which an import then explains.
 */
export async function storedCopyOf(library: Library, path: string): Promise<number | undefined> {
  const file = await withSource(path, {}, async (source) =>
    source.head && hasMagic(source.head) ? readQscope(source) : undefined,
  ).catch(() => undefined)
  const facts = ['createdAt', 'name', 'notes', 'status'] as const
  return file && library.list().find((run) => facts.every((fact) => run[fact] === file[fact]))?.id
}
