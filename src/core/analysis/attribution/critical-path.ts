import { isWork, none, Role } from '../../trace/model.ts'
import type { Readiness } from './readiness.ts'
import { CallState } from './host.ts'

/**
 * The chain of commands that ends in `last`, earliest first. Each was held back last by the one before it: directly,
 * through the device, or through a thread that waited for it. It begins where only the host held a command back.
 */
export function criticalPath(readiness: Readiness, inScope: Uint8Array, last: number): Uint32Array {
  const { kind, startNs, endNs } = readiness.trace.commands
  const { role, enterNs, target } = readiness.trace.calls
  const { host, predecessors } = readiness
  const path: number[] = []
  /** Every step goes back in this order, so the walk ends whatever the timestamps say. */
  const precedes = (a: number, b: number) =>
    a !== none && (startNs[a] < startNs[b] || (startNs[a] === startNs[b] && a < b))

  function heldThread(call: number, command: number): number {
    // A wait whose events are not on record is taken to be for the last command enqueued before it.
    let waitedAtNs = NaN
    for (let k = host.previous(call); k !== none; k = host.previous(k)) {
      const state = host.stateIn(k)
      const holding = state === CallState.blocked || state === CallState.synchronous || state === CallState.staging
      const endsAfterWait = role[k] === Role.enqueue && endNs[target[k]] >= waitedAtNs
      if (!holding && !endsAfterWait && role[k] !== Role.callback) continue
      const awaited = host.awaited(k)
      if (precedes(awaited, command)) return awaited
      if (awaited === none) waitedAtNs = enterNs[k]
    }
    return none
  }

  function holder(command: number): number {
    const { last: reason, readyNs, userEventNs, waitNs } = readiness.of(command)
    const occupant = readiness.occupiedBy(command, readyNs)
    if (occupant !== none) return occupant
    switch (reason) {
      case 'queue-order':
        return predecessors.inQueue[command]
      case 'event':
        return waitNs >= userEventNs
          ? predecessors.waitedFor[command]
          : heldThread(predecessors.setBy[command], command)
      case 'not-enqueued': {
        const call = readiness.callOf(command)
        return call === none ? readiness.blockingBefore(command) : heldThread(call, command)
      }
      case 'not-submitted': {
        const flush = readiness.graph.flushedBy[command]
        return flush === none ? none : heldThread(flush, command)
      }
      default:
        return none
    }
  }

  for (let command = last; command !== none && inScope[command];) {
    if (isWork(kind[command])) path.push(command)
    const next = holder(command)
    command = precedes(next, command) ? next : none
  }
  return new Uint32Array(path).reverse()
}
