import { TraceBuilder } from '../../src/core/trace/builder.ts'
import { finishTrace } from '../../src/core/trace/finish.ts'
import { CommandFlag, Kind, Role } from '../../src/core/trace/model.ts'
import { opened } from './opened.ts'

/**
 * One in-order queue. A launch takes the host `hostMs`, and each kernel of the body its own time.
 * The host runs its own code for `ownNs` before an iteration.
 */
export function launchLoop(
  { iterations, body, waitEvery, hostMs, ownNs = (_iteration) => 0, costs = undefined },
  isSkipped,
) {
  const builder = new TraceBuilder()
  const { commands } = builder.tables
  builder.sharedClock = builder.has.synchronization = true
  builder.costs = costs
  builder.devices.push({ id: 'gpu', name: 'GPU', type: 'gpu' })
  builder.processes.push({ pid: 1, name: 'loop' })
  builder.threads.push({ name: 'main', process: 0 })
  builder.queues.push({ name: 'only', device: 0, process: 0, order: 'in-order' })
  let [hostNs, deviceNs] = [1000, 0]
  const call = (role, name, exitNs, target) =>
    builder.addCall(role, builder.intern(name), 0, hostNs, (hostNs = exitNs), target)
  for (let i = 0; i < iterations; i++) {
    hostNs += ownNs(i)
    body.forEach((ms, k) => {
      const command = builder.addCommand(Kind.kernel, 0, builder.intern(`kernel ${k}`))
      commands.columns.call[command] = call(Role.enqueue, 'launch', hostNs + hostMs * 1e6, command)
      const start = Math.max(hostNs, deviceNs)
      deviceNs = start + ms * 1e6
      if (isSkipped(i)) return void (commands.columns.flags[command] = CommandFlag.skipped)
      for (const [stamp, ns] of Object.entries({ queued: hostNs, start, end: deviceNs }))
        builder.setStamp(command, stamp, BigInt(ns))
    })
    if (i % waitEvery === waitEvery - 1 || i === iterations - 1)
      call(Role.finish, 'clFinish', Math.max(hostNs, deviceNs) + 1000, 0)
  }
  return opened(finishTrace(builder))
}
