import { TraceBuilder } from '../../src/core/trace/builder.ts'
import { finishTrace } from '../../src/core/trace/finish.ts'
import { Kind, Role } from '../../src/core/trace/model.ts'

export const epoch = 1_798_909_110_784_050_271n

/**
 * A trace of `{ kind, queue, start, end }`, in ticks after `epoch`. With `enter`, a command has an enqueue call, and
 * with `queued` that stamp. `queues` are `[order, device]`.
 */
export function traceOf(commands, queues = [['out-of-order', 0]]) {
  const builder = new TraceBuilder()
  builder.processes.push({ pid: 1, name: 'test' })
  builder.threads.push({ name: 'main', process: 0 })
  for (const [order, device] of queues) {
    builder.queues.push({ name: 'queue', device, process: 0, order })
    while (builder.devices.length <= device)
      builder.devices.push({ id: `${builder.devices.length}`, name: 'GPU', type: 'gpu' })
  }
  for (const { kind = 'kernel', queue = 0, enter, exit, ...stamps } of commands) {
    const command = builder.addCommand(Kind[kind], queue, 0)
    if (enter !== undefined)
      builder.tables.commands.columns.call[command] = builder.addCall(Role.enqueue, 0, 0, enter, exit, command)
    for (const [name, ticks] of Object.entries(stamps))
      builder.setStamp(command, name, typeof ticks === 'bigint' ? ticks : epoch + BigInt(Math.round(ticks)))
  }
  return finishTrace(builder)
}
