// Runs one program under `native-capture/supervisor.c`, which has the protocol.
import { spawn, type StdioOptions } from 'node:child_process'
import { once } from 'node:events'
import { constants } from 'node:os'
import { createInterface } from 'node:readline'
import type { Duplex, Readable } from 'node:stream'
import { setImmediate } from 'node:timers/promises'
import type { Inheritance } from '../../inheritance.ts'
import { escapeRawBytes } from './raw-bytes.ts'

export interface Launch {
  readonly command: readonly string[]
  readonly cwd: string
  readonly env: NodeJS.ProcessEnv
  readonly timeoutS?: number
  readonly signal?: AbortSignal
  /**
   * With it, the program takes this process's place in the user's job: its descriptors, terminal and signals.
   * Without it, the program has no input, and writes to a terminal of its own that `onOutput` reads.
   */
  readonly inheritance?: Inheritance
  readonly onOutput: (text: string) => void
  readonly onStart?: (supervisorPid: number) => void
  /** The folder of its streams. Descendants that may still write there are waited for. */
  readonly spool?: string
  /** `names` lists processes that the program left running. */
  readonly onLeftovers: (state: LeftoverState, names: string) => void
}

/** The first two are waited for, because they use OpenCL or may yet. */
export type LeftoverState = 'using' | 'may-use' | 'left'

export interface Ending {
  /** `error`: it could not be started. `unknown`: the supervisor was killed first. */
  readonly how: 'exit' | 'signal' | 'error' | 'unknown'
  /** The exit status, the signal or the errno. */
  readonly number: number
  readonly wallNs?: number
  readonly stoppedFor?: 'timeout' | 'cancel'
}

/** Those that shells, `mpirun` and batch systems send to a job. */
const passedSignals = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2', 'SIGALRM'] as const

/** Each inherited descriptor keeps its number, and the socket to the supervisor takes the first that is free. */
function descriptorsFor(inheritance: Inheritance | undefined): { stdio: StdioOptions; control: number } {
  if (!inheritance) return { stdio: ['ignore', 'pipe', 'ignore', 'pipe'], control: 3 }
  const kept = new Set([0, 1, 2, ...inheritance.descriptors])
  let control = 3
  while (kept.has(control)) control++
  const stdio = Array.from({ length: Math.max(control, ...kept) + 1 }, (_, descriptor) =>
    kept.has(descriptor) ? descriptor : descriptor === control ? 'pipe' : 'ignore',
  )
  return { stdio, control }
}

function inheritanceOptions({ ignoredSignals, blockedSignals, descriptors, openFileLimit }: Inheritance) {
  const closed = [0, 1, 2].reduce((mask, one) => (descriptors.includes(one) ? mask : mask | (1 << one)), 0)
  return ['-i', ignoredSignals, '-b', blockedSignals, '-x', closed, '-n', openFileLimit]
}

/** Resolves once the supervisor has said all. */
async function listen(control: Duplex, onLeftovers: Launch['onLeftovers']): Promise<Ending> {
  let ending: Ending | undefined
  let stoppedFor: Ending['stoppedFor']
  createInterface({ input: control })
    .on('line', (line) => {
      const [word, ...rest] = line.split(' ')
      if (word === 'stopped') stoppedFor = rest[0] as Ending['stoppedFor']
      else if (word === 'using' || word === 'may-use' || word === 'left') onLeftovers(word, rest.join(' '))
      else ending ??= { how: word as Ending['how'], number: Number(rest[0]), wallNs: Number(rest[1]) || undefined }
    })
    // The supervisor may have left by the time that it is written to.
    .on('error', () => {})
  await closed(control.on('error', () => {}))
  return { ...(ending ?? { how: 'unknown', number: 1 }), stoppedFor }
}

const closed = (stream: Readable) => new Promise((resolve) => stream.on('close', resolve))

/** Resolves when the program has ended, and so have the descendants that are worth waiting for. */
export async function supervise(supervisor: string, launch: Launch): Promise<Ending> {
  const { cwd, timeoutS, signal, inheritance, spool } = launch
  if (signal?.aborted) return { how: 'signal', number: constants.signals.SIGINT, stoppedFor: 'cancel' }
  const descriptors = descriptorsFor(inheritance)
  const { command, env, options: escapes } = escapeRawBytes(launch.command, launch.env, inheritance)
  const options = [
    escapes,
    ['-c', descriptors.control],
    spool ? ['-s', spool] : [],
    timeoutS ? ['-t', timeoutS] : [],
    inheritance ? inheritanceOptions(inheritance) : ['-p'],
  ]
  const child = spawn(supervisor, [...options.flat().map(String), '--', ...command], {
    cwd,
    env,
    stdio: descriptors.stdio,
    detached: !inheritance,
  })
  await once(child, 'spawn')
  launch.onStart?.(child.pid!)
  // It stays for as long as something that the program left running needs its terminal.
  child.unref()

  const control = child.stdio[descriptors.control] as Duplex
  const passOn = (name: NodeJS.Signals) => control.writable && control.write(Uint8Array.of(constants.signals[name]))
  const cancel = () => passOn('SIGINT')
  const signalNames = inheritance ? passedSignals : []
  for (const name of signalNames) process.on(name, passOn)
  signal?.addEventListener('abort', cancel)
  if (signal?.aborted) cancel()

  const output = child.stdout?.setEncoding('utf8').on('data', launch.onOutput)
  const [ending] = await Promise.all([listen(control, launch.onLeftovers), output && closed(output)])
  // A signal that came with the program's end is still the program's.
  await setImmediate()
  for (const name of signalNames) process.off(name, passOn)
  signal?.removeEventListener('abort', cancel)
  return ending
}
