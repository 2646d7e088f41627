// What the end of a program means for its run, in the user's words.
import { constants } from 'node:os'
import { getSystemErrorMessage } from 'node:util'
import { InputError } from '../../../core/errors.ts'
import type { Outcome } from '../recording/recording.ts'
import type { Ending, LeftoverState } from './supervise.ts'

const signalName = (number: number) =>
  Object.entries(constants.signals).find(([, value]) => value === number)?.[0] ?? `signal ${number}`

/** As a shell reports it. */
export const exitCodeOf = ({ how, number }: Ending): number => (how === 'signal' ? 128 + number : number)

export function outcomeOf(ending: Ending, program: string, timeoutS: number | undefined): Outcome {
  const { how, number, stoppedFor, wallNs } = ending
  if (how === 'error') {
    const cause = number === constants.errno.ENOENT ? 'its interpreter was not found' : getSystemErrorMessage(-number)
    throw new InputError(`"${program}" could not be started: ${cause}.`)
  }
  if (how === 'unknown') {
    return { status: 'interrupted', error: "Queuescope's supervisor was killed, so the program's end was not seen." }
  }
  if (stoppedFor === 'timeout') {
    return { status: 'timed-out', error: `The program was stopped after ${timeoutS} s.`, wallNs }
  }
  // A closed terminal is no crash.
  const { SIGINT, SIGHUP } = constants.signals
  if (stoppedFor === 'cancel' || (how === 'signal' && (number === SIGINT || number === SIGHUP))) {
    return { status: 'cancelled', wallNs }
  }
  if (how === 'signal') return { status: 'crashed', error: `The program was ended by ${signalName(number)}.`, wallNs }
  if (number !== 0) return { status: 'failed', error: `The program exited with status ${number}.`, wallNs }
  return { status: 'complete', wallNs }
}

const leftoverSentences: Record<LeftoverState, (names: string) => string> = {
  using: (names) => `The program has ended, and left OpenCL in use. Waiting for ${names}.`,
  'may-use': (names) =>
    `The program has ended with no command recorded. Waiting for ${names}, which may yet use OpenCL.`,
  left: (names) => `Still running, and not recorded from here on: ${names}.`,
}

export const leftoverNotice = (state: LeftoverState, names: string): string =>
  `queuescope: ${leftoverSentences[state](names)}\n`

/** `sawOpenCl`: some process got as far as asking for the platforms. */
export function whyNothingWasRecorded(sawOpenCl: boolean): string {
  if (sawOpenCl) {
    return (
      'The program loaded OpenCL but enqueued no command. It may have failed to build its kernels, found no device that it can use ' +
      '(`queuescope devices` lists them), or need an option to turn OpenCL on.'
    )
  }
  return (
    'No OpenCL call was seen. The program may not use OpenCL, or need an option to turn it on. It may also be out of ' +
    'reach: static, 32-bit, set-user-ID, in a container or on another machine, handed to a server that was already ' +
    'running, or started by a launcher that clears the environment.'
  )
}
