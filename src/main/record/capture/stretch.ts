// Recording only a stretch of a program: by a schedule, or by hand.
import { existsSync, readdirSync } from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { InputError } from '../../../core/errors.ts'
import type { CaptureOrigin, Run } from '../../../core/run/model.ts'
import type { Library } from '../../library/store/library.ts'
import { changeState, readControl } from '../stream/control.ts'

/** Another process may pause or resume at any time, and that shows only in the control file. */
const pollMs = 20
/** After the end, the recorders collect the times of commands that were still running. */
const graceMs = 300

const msSince = (ns: bigint) => Number(process.hrtime.bigint() - ns) / 1e6

/**
 * Starts the recording after the delay, and ends it once it has been on for the duration. Resolves with the recorded
 * time when it has ended it, or with nothing at `stop`.
 */
export async function followSchedule(
  folder: string,
  { delayS, durationS }: CaptureOrigin,
  stop: AbortSignal,
  onPaused: (paused: boolean) => void = () => {},
): Promise<number | undefined> {
  const start = readControl(folder)!
  let seen = start
  let earlierMs = 0
  onPaused(seen.state === 'paused')
  for (;;) {
    const control = readControl(folder) ?? seen
    if (control.state !== seen.state) {
      if (seen.state === 'on') earlierMs += Number(control.changedAt - seen.changedAt) / 1e6
      onPaused(control.state === 'paused')
      seen = control
    }
    const onMs = earlierMs + (seen.state === 'on' ? msSince(seen.changedAt) : 0)
    const toEndMs = (durationS ?? Infinity) * 1000 - onMs
    // Once the user has resumed by hand, the delay no longer applies.
    const toStartMs = seen === start && delayS ? delayS * 1000 - msSince(start.changedAt) : Infinity
    if (toEndMs <= 0) {
      changeState(folder, 'ended')
      await setTimeout(graceMs, null, { signal: stop }).catch(() => {})
      return Math.round(onMs * 1e6)
    }
    if (toStartMs <= 0) changeState(folder, 'on')
    const waitMs = Math.max(Math.min(pollMs, toEndMs, toStartMs), 1)
    if (!(await setTimeout(waitMs, true, { signal: stop }).catch(() => false))) return undefined
  }
}

/** Pauses or resumes a capture that any process of this machine is running. Says whether that changed anything. */
export function setPaused(library: Library, run: Run, paused: boolean): boolean {
  if (run.origin.type !== 'capture') throw new InputError(`Run ${run.id} is not a capture. Only those can be paused.`)
  if (run.status !== 'recording') throw new InputError(`Run ${run.id} is no longer recording.`)
  if (run.machine && run.machine !== hostname())
    throw new InputError(`Run ${run.id} is being recorded on ${run.machine}. Give this command there.`)
  const work = library.workFolderOf(run.id)
  for (const name of existsSync(work) ? readdirSync(work) : []) {
    const state = readControl(join(work, name))?.state
    if (state === undefined || state === 'ended') continue
    if (paused === (state === 'paused')) return false
    changeState(join(work, name), paused ? 'paused' : 'on')
    return true
  }
  throw new InputError(`The program of run ${run.id} is not being recorded at the moment.`)
}
