import { Unpackr } from 'msgpackr/unpack'
import { largeRunFrom } from '../../core/limits.ts'
import type { Run } from '../../core/run/model.ts'
import type { CallName, InputOf, OutputOf } from '../../protocol/areas.ts'
import type { Reply } from '../../protocol/protocol.ts'
import type { Library } from '../library/store/library.ts'
import { Thread } from './thread.ts'

export const isLarge = ({ shown, repetitions }: Run): boolean =>
  shown !== null && repetitions[shown].commandCount >= largeRunFrom

/** Node with a second thread at work reserves nearly this much address space. Running out of it ends the process. */
const leastMemory = 3 * 2 ** 30

/**
 * Has a thread answer a call, for the answer or for what that leaves in the library's cache. It never rejects: what the
 * thread could not do is worked out by whoever needs it, who then explains the failure.
 */
export async function onSecondCore<Name extends CallName>(
  library: Library,
  name: Name,
  input: InputOf<Name>,
): Promise<OutputOf<Name> | undefined> {
  if ((process.constrainedMemory() || Infinity) < leastMemory) return
  const { promise, resolve } = Promise.withResolvers<Reply>()
  const thread = new Thread((reply) => reply.type !== 'progress' && resolve(reply), { libraryPath: library.path })
  thread.send({ type: 'call', id: 1, name, input })
  const reply = await promise
  await thread.end()
  return reply.type === 'result'
    ? new Unpackr({ moreTypes: true }).unpack(Buffer.from(reply.packed, 'base64'))
    : undefined
}
