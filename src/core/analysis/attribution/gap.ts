import { none } from '../../trace/model.ts'

/** Why a device stood idle until the command that ended the gap. */
export type GapReason =
  /** It lies before the first kernel of a whole run, or after the last. */
  | 'set-up'
  | 'tear-down'
  /** The host built a program, or created objects, as it does when it sets up the next stage. */
  | 'building'
  | 'creating'
  /** The run lacks the data to tell. */
  | 'unknown'
  /** The thread waited for the device, in a call that the program or the driver made blocking. */
  | 'blocked'
  /** The thread was held while the driver copied pageable memory. */
  | 'staging'
  /** The thread never waited, and was still on its way to the enqueue. */
  | 'issuing'
  /** The command was enqueued in time, and took this long to be submitted and to start. */
  | 'launching'

/**
 * One stretch in which a device did nothing, and why. `GapFinder` fills one object again and again, so a reader must
 * keep no reference to it. Commands and calls are rows of the segment.
 */
export class Gap {
  /** The command that ended it. */
  command = none
  /** The command after which the device ran dry, or `none`. */
  previous = none
  lengthNs = 0
  reason: GapReason = 'unknown'
  /**
   * What it took to get the device going again: the thread's wait, its way to the enqueue, and the launch. Long pauses of
   * the host are not in it, since they have a cause of their own.
   */
  restartNs = 0
  /** The part of `restartNs` that the thread spent on its way to the enqueue. */
  issuingNs = 0
  /** The call that held the thread longest, and the command that it waited for; or `none`. */
  blocker = none
  awaited = none
  /** A long pause outside any call, and the call that followed it. */
  ownCodeNs = 0
  resumed = none
  /** A long time in calls that wait for nothing. */
  slowCallsNs = 0
  /** Whether the thread created objects meanwhile, as set-up or in every round of a loop. */
  created = false
  /** The time for which only a flush was lacking, and the call that then flushed the command, or `none`. */
  unsubmittedNs = 0
  flush = none

  reset(command: number, previous: number, lengthNs: number): this {
    this.command = command
    this.previous = previous
    this.lengthNs = lengthNs
    this.reason = 'unknown'
    this.restartNs = this.issuingNs = this.ownCodeNs = this.slowCallsNs = this.unsubmittedNs = 0
    this.blocker = this.awaited = this.resumed = this.flush = none
    this.created = false
    return this
  }
}

/** Whether it lies in the program's running work, and has a known reason. */
export const isInRunningWork = ({ reason }: Gap): boolean =>
  reason === 'blocked' || reason === 'staging' || reason === 'issuing' || reason === 'launching'
