import * as fc from 'fast-check'
import { TraceBuilder } from '../../src/core/trace/builder.ts'
import { finishTrace } from '../../src/core/trace/finish.ts'
import { Kind } from '../../src/core/trace/model.ts'
import { readerOf } from '../../src/core/run-reader.ts'
import { matchCommands } from '../../src/core/queries/search.ts'

export const queueNames = ['upload', 'queue 10', 'queue 9']

/** Rows of `{ kind, name?, queue?, start?, ns?, bytes?, flags? }`. A row without `start` is untimed. */
export function traceOf(rows, device = {}) {
  const builder = new TraceBuilder()
  builder.sharedClock = true
  builder.devices.push({ id: '0', name: 'Card', type: 'gpu', ...device })
  builder.processes.push({ pid: 1, name: 'test' })
  for (const name of queueNames) builder.queues.push({ name, device: 0, process: 0, order: 'out-of-order' })
  for (const { kind, name = kind, queue = 0, start, ns, bytes = NaN, flags = 0 } of rows) {
    const command = builder.addCommand(Kind[kind], queue, builder.intern(name))
    builder.tables.commands.columns.bytes[command] = bytes
    builder.tables.commands.columns.flags[command] = flags
    if (start === undefined) continue
    builder.setStamp(command, 'queued', 1000n)
    builder.setStamp(command, 'start', BigInt(1000 + start))
    builder.setStamp(command, 'end', BigInt(1000 + start + ns))
  }
  return finishTrace(builder)
}

export const someRows = fc.array(
  fc.record({
    kind: fc.constantFrom('kernel', 'kernel', 'write', 'read', 'copy', 'marker'),
    name: fc.constantFrom('blur', 'Blur 2', 'say "hi" \\', 'scale'),
    queue: fc.nat(2),
    start: fc.option(fc.nat(5000), { nil: undefined, freq: 8 }),
    ns: fc.oneof(fc.nat(3), fc.nat(2000)),
    bytes: fc.constantFrom(NaN, 64, 4096, 10_000),
  }),
  { maxLength: 150, size: 'max' },
)

export function idsMatching(trace, search) {
  const matches = matchCommands(readerOf(trace), search)
  return [...trace.commands.kind.keys()].filter((id) => matches.has(id))
}
