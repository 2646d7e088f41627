import { randomUUID } from 'node:crypto'
import { realpath, rename, rm, stat, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { fileRefusal } from './refusal.ts'

export type Content = string | Uint8Array | Iterable<Uint8Array> | AsyncIterable<Uint8Array>

/** Writes beside `path` and then renames, so that a failure leaves an existing file as it was. */
export async function writeWhole(path: string, content: Content, signal?: AbortSignal): Promise<void> {
  const target = await realpath(path).catch(() => path)
  const existing = await stat(target).catch(() => undefined)
  const temporary = join(dirname(target), `.queuescope-${randomUUID()}.tmp`)
  try {
    await writeFile(temporary, content, { signal, mode: existing?.mode, flag: 'wx', flush: true })
    signal?.throwIfAborted()
    await rename(temporary, target)
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => {})
    throw signal?.aborted ? signal.reason : fileRefusal('write', path, error)
  }
}
