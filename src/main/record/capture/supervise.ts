// Runs one program under `native-capture/supervisor.c`, which has the protocol.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { constants } from 'node:os'
import { createInterface } from 'node:readline'
import type { Duplex } from 'node:stream'
import { isatty } from 'node:tty'

export interface Launch {
  readonly command: readonly string[]
  readonly cwd: string
  readonly env: NodeJS.ProcessEnv
  readonly timeoutS?: number
  readonly signal?: AbortSignal
  /** Receives both output streams, and the program has no input. Without it, the program has this process's three. */
  readonly onOutput?: (text: string) => void
  /** Asked while processes that the program left behind still run. They are ended once it says no. */
  readonly isWorthWaiting?: () => boolean
}

export interface Ending {
  /** `error`: it could not be started. */
  readonly how: 'exit' | 'signal' | 'error'
  /** The exit status, the signal or the errno. */
  readonly number: number
  readonly wallNs?: number
  readonly stoppedFor?: 'timeout' | 'cancel'
}

const { SIGINT, SIGTERM, SIGKILL } = constants.signals
/** For a program to clean up, between being asked to end and being killed. */
const graceMs = 3000
const leftoverCheckMs = 1000
/** A timer with a longer delay fires at once. */
const longestDelayMs = 2 ** 31 - 1

/** Resolves when the program and all its descendants have ended. */
export async function supervise(supervisor: string, launch: Launch): Promise<Ending> {
  const { command, cwd, env, timeoutS, signal, onOutput, isWorthWaiting } = launch
  if (signal?.aborted) return { how: 'signal', number: SIGINT, stoppedFor: 'cancel' }
  const child = spawn(supervisor, command, {
    cwd,
    env,
    stdio: onOutput ? ['ignore', 'pipe', 'pipe', 'pipe'] : ['inherit', 'inherit', 'inherit', 'pipe'],
    // On a terminal it stays part of the shell's job, for Ctrl-Z and /dev/tty. Elsewhere its `kill 0` must not reach us.
    detached: Boolean(onOutput) || ![0, 1, 2].some(isatty),
  })
  await once(child, 'spawn')
  if (onOutput) for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8').on('data', onOutput)

  const control = child.stdio[3] as Duplex
  const timers: NodeJS.Timeout[] = []
  let ending: Ending | undefined
  let stoppedFor: Ending['stoppedFor']
  let stopping = false
  const stop = (number: number, reason?: Ending['stoppedFor']) => {
    if (stopping) return
    stopping = true
    stoppedFor = reason
    control.write(Uint8Array.of(number))
    timers.push(setTimeout(() => control.end(), graceMs))
  }
  const cancel = () => stop(SIGINT, 'cancel')
  signal?.addEventListener('abort', cancel)
  if (signal?.aborted) cancel()
  if (timeoutS) timers.push(setTimeout(stop, Math.min(timeoutS * 1000, longestDelayMs), SIGTERM, 'timeout'))
  createInterface({ input: control })
    .on('line', (line) => {
      const [how, number, wallNs] = line.split(' ')
      ending ??= { how: how as Ending['how'], number: Number(number), wallNs: Number(wallNs) || undefined }
      timers.push(setInterval(() => isWorthWaiting?.() || stop(SIGTERM), leftoverCheckMs))
    })
    // The supervisor may have left by the time that it is written to.
    .on('error', () => {})
  control.on('error', () => {})

  try {
    await once(child, 'close')
  } finally {
    signal?.removeEventListener('abort', cancel)
    timers.forEach(clearTimeout)
  }
  // With no word from the supervisor, it was killed, and the program with it.
  return { ...(ending ?? { how: 'signal', number: SIGKILL }), stoppedFor }
}
