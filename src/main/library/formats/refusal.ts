import { InputError } from '../../../core/errors.ts'
import { plainLine } from '../../../core/text.ts'

/** A piece of a file, safe and short enough for a message. */
export function quoted(text: string): string {
  return `"${plainLine(text, 40)}"`
}

export function countLineEnds(text: string, end = '\n'): number {
  let count = 0
  for (let at = text.indexOf(end); at >= 0; at = text.indexOf(end, at + 1)) count++
  return count
}

/** `error` with its place in front, if it is a refusal. */
export function located(place: string, error: unknown): unknown {
  return error instanceof InputError ? new InputError(`${place}: ${error.message}`) : error
}

const systemReasons: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  ENOTDIR: 'there is no such folder',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
  EPERM: process.platform === 'win32' ? 'another program has it open, or permission is denied' : 'permission is denied',
  EBUSY: 'another program has it open',
  EROFS: 'the disk is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file would be too large',
  ENAMETOOLONG: 'the name is too long',
}

/** `error` as a refusal, if it is a fault of the file system that the user can mend. */
export function fileRefusal(verb: 'read' | 'write', path: string, error: unknown): unknown {
  const reason = systemReasons[String((error as NodeJS.ErrnoException | undefined)?.code)]
  return reason ? new InputError(`Cannot ${verb} ${path}: ${reason}.`) : error
}
