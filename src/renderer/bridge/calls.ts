import { Unpackr } from 'msgpackr/unpack'
import type { CallName, DetailOf, InputOf, OutputOf } from '../../protocol/areas.ts'
import type { Progress } from '../../protocol/protocol.ts'
import { bridge } from './desktop.ts'

interface Waiting {
  resolve(value: unknown): void
  reject(error: Error): void
  onProgress?(progress: Progress): void
}

const unpacker = new Unpackr({ moreTypes: true })
const waiting = new Map<number, Waiting>()
// A reloaded page must not take the answers to its predecessor's calls for its own.
let lastId = Date.now() * 1000

bridge.onReply((reply) => {
  const caller = waiting.get(reply.id)
  if (reply.type === 'progress') return caller?.onProgress?.(reply.progress)
  waiting.delete(reply.id)
  if (reply.type === 'failure') caller?.reject(new Error(reply.message))
  else caller?.resolve(unpacker.unpack(Uint8Array.fromBase64(reply.packed)))
})

/** The signal asks the service to stop. It always answers, and a stopped recording still has a result. */
export function call<Name extends CallName>(
  name: Name,
  input: InputOf<Name>,
  { signal, onProgress }: { signal?: AbortSignal; onProgress?: (progress: Progress<DetailOf<Name>>) => void },
): Promise<OutputOf<Name>> {
  const id = ++lastId
  const cancel = () => bridge.send({ type: 'cancel', id })
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted()
    waiting.set(id, { resolve, reject, onProgress })
    signal?.addEventListener('abort', cancel)
    bridge.send({ type: 'call', id, name, input })
  }).finally(() => signal?.removeEventListener('abort', cancel)) as Promise<OutputOf<Name>>
}
