import { InputError } from '../../../../core/errors.ts'
import type { Trace } from '../../../../core/trace/model.ts'
import type { Source } from '../source.ts'
import { EventStream } from './event-stream.ts'
import type { Dialect } from './event.ts'
import { GenericDialect } from './generic.ts'
import { InterceptLayerDialect } from './intercept-layer.ts'
import { RocprofDialect } from './rocprof.ts'

const shortEventBytes = 80
/** A large file may as well hold few, long events, and address space is not free on every system. */
const mostReserved = 2 ** 21

/** These tools name themselves in their first few events. */
async function dialectOf(head: string): Promise<Dialect> {
  if (/"name":\s*"queuescope"/.test(head) && /"waitLists":/.test(head))
    return new (await import('./own.ts')).OwnDialect()
  if (/"name":\s*"CPU (HIP|HSA|KFD) API"|"BeginNs":/.test(head)) return new RocprofDialect()
  const intercepted = /"name":\s*"(clintercept_start_time"|(IOQ|OOQ) (0x)?[\da-fA-F]{4})/.test(head)
  return intercepted ? new InterceptLayerDialect() : new GenericDialect()
}

export async function readChromeTrace({
  head = '',
  chunks,
  fileBytes,
}: Source<string>): Promise<{ trace: Trace; format: string }> {
  const dialect = await dialectOf(head)
  dialect.reserve?.(Math.min(Math.ceil(fileBytes / shortEventBytes), mostReserved))
  const events = new EventStream(dialect)
  for await (const chunk of chunks) {
    events.write(chunk)
    if (dialect.done) break
  }
  const closed = dialect.done || events.end()
  const trace = dialect.finish()
  if (trace.commands.length + trace.calls.length === 0) {
    throw new InputError('This trace has no events with a start and a duration.')
  }
  const early = 'The file ends early, as when a program is killed. Every whole event in it was read.'
  return { trace: closed ? trace : { ...trace, notes: [early, ...trace.notes] }, format: dialect.format }
}
