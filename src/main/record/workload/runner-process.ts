import { spawn, type ChildProcess } from 'node:child_process'
import { writeFile } from 'node:fs/promises'
import type { Duplex } from 'node:stream'
import { InputError } from '../../../core/errors.ts'
import { keptOutputLength, type RunStatus } from '../../../core/run/model.ts'
import { formatBytes } from '../../../core/units.ts'
import { entryPath } from '../../paths.ts'
import { OutputTail } from '../recording/output.ts'
import { nodeBinary } from '../../node-binary.ts'
import { lifelineDescriptor, maxThreads, type Answer, type Requests, type SourceNote } from './protocol.ts'

/** Characters of output that are passed on, from the start. */
const forwardedOutput = 1 << 20
/** How long the watchdog has to save what has finished before the process is killed. */
const graceMs = 2000
const windowsAccessViolation = 0xc0000005

/** The runner's process ended before it answered. */
export class RunnerEnded extends Error {
  readonly status: RunStatus

  constructor(status: RunStatus, message: string) {
    super(message)
    this.status = status
  }
}

export interface RunnerOptions {
  readonly signal?: AbortSignal
  readonly timeoutS?: number
  /** Added to this process's own. */
  readonly environment?: Readonly<Record<string, string>>
  readonly onOutput?: (text: string) => void
}

/** The child process that holds the driver and the workload's code. Always `close` it. */
export class RunnerProcess {
  /** The workload's modules and the kernels that it has built, by path. */
  readonly sources = new Map<string, string>()
  private tail = new OutputTail(keptOutputLength)
  private printed = 0
  private killed = false
  private timer?: NodeJS.Timeout
  private reason?: RunnerEnded
  private readonly child: ChildProcess
  private readonly lifeline: Duplex
  private readonly ended: Promise<RunnerEnded>

  constructor({ signal, timeoutS, environment, onOutput }: RunnerOptions = {}) {
    const flags = [
      '--expose-gc',
      '--disable-warning=ExperimentalWarning',
      '--disable-warning=MODULE_TYPELESS_PACKAGE_JSON',
    ]
    this.child = spawn(nodeBinary(), [...flags, entryPath('runner')], {
      env: { ...process.env, ...environment, ELECTRON_RUN_AS_NODE: '1', UV_THREADPOOL_SIZE: String(maxThreads + 4) },
      // On Windows, a write to a plain pipe waits for the read that is pending on it.
      stdio: ['ignore', 'pipe', 'pipe', 'ipc', 'overlapped'],
      // A group of its own: Ctrl-C then reaches only the owner, and what it started can be ended with it.
      detached: process.platform !== 'win32',
      windowsHide: true,
    })
    this.lifeline = this.child.stdio[lifelineDescriptor] as Duplex
    this.lifeline.on('error', () => {})
    this.lifeline.on('data', (why: Buffer) => (this.reason ??= new RunnerEnded('crashed', why.toString())))
    for (const stream of [this.child.stdout!, this.child.stderr!]) {
      stream.setEncoding('utf8').on('data', (text: string) => this.take(text, onOutput))
    }
    this.child.on(
      'message',
      (note: Partial<SourceNote> | null) =>
        Array.isArray(note?.source) && this.sources.set(...(note as SourceNote).source),
    )
    // If Linux runs out of memory, it should pick this process. Other systems have no such file.
    writeFile(`/proc/${this.child.pid}/oom_score_adj`, '1000', { flag: 'r+' }).catch(() => {})

    const cancel = () => this.stop('cancelled', 'The run was stopped.')
    this.limitTime(timeoutS)
    signal?.addEventListener('abort', cancel)
    this.ended = new Promise<RunnerEnded>((resolve) => {
      const end = () => resolve(this.reason ?? this.diagnose())
      this.child.on('error', (error) =>
        resolve(new RunnerEnded('failed', `The runner did not start: ${error.message}`)),
      )
      this.child.on('close', end)
      this.child.on('exit', () => {
        this.kill()
        // A process that it started outside its group may hold the pipes open.
        setTimeout(end, graceMs).unref()
      })
    }).finally(() => {
      this.limitTime(undefined)
      signal?.removeEventListener('abort', cancel)
      for (const stream of this.child.stdio) stream?.destroy()
    })
    if (signal?.aborted) cancel()
  }

  /** The end of what it printed. */
  get output(): string {
    return this.tail.text
  }

  forgetOutput(): void {
    this.tail = new OutputTail(keptOutputLength)
  }

  /** Rejects with an `InputError` for what the user must mend, or with `RunnerEnded`. */
  async ask<Name extends keyof Requests>(
    name: Name,
    input: Requests[Name]['input'],
  ): Promise<Requests[Name]['output']> {
    const { promise, resolve } = Promise.withResolvers<Answer | RunnerEnded>()
    // A workload may send messages of its own.
    const listen = (message: Partial<Record<string, unknown>> | null) =>
      message?.answers === name && resolve(message as Answer)
    this.child.on('message', listen)
    if (!this.reason && this.child.connected) this.child.send({ name, input }, () => {})
    void this.ended.then(resolve)
    const answer = await promise
    this.child.off('message', listen)
    if (answer instanceof RunnerEnded) throw answer
    if ('refusal' in answer) throw new InputError(answer.refusal)
    return answer.output as Requests[Name]['output']
  }

  /** Counts from now, in place of any earlier limit. */
  limitTime(timeoutS: number | undefined): void {
    clearTimeout(this.timer)
    const overdue = () => this.stop('timed-out', `The run was stopped at its time limit of ${timeoutS} s.`)
    if (timeoutS !== undefined) this.timer = setTimeout(overdue, timeoutS * 1000).unref()
  }

  /** Resolves once the process is gone. */
  async close(): Promise<void> {
    this.kill()
    await this.ended
  }

  private stop(status: RunStatus, message: string): void {
    this.reason ??= new RunnerEnded(status, message)
    this.lifeline.end()
    const timer = setTimeout(() => this.kill(), graceMs)
    void this.ended.then(() => clearTimeout(timer))
  }

  private kill(): void {
    const { pid } = this.child
    if (pid === undefined || this.killed) return
    this.killed = true
    try {
      // Windows soon reuses an id, so it goes by the handle. There Node ends a process's children with it.
      if (process.platform === 'win32') this.child.kill()
      else process.kill(-pid, 'SIGKILL')
    } catch {
      // It has gone already.
    }
  }

  private take(text: string, onOutput: RunnerOptions['onOutput']): void {
    this.tail.add(text)
    if (this.printed > forwardedOutput) return
    this.printed += text.length
    onOutput?.(text)
    if (this.printed <= forwardedOutput) return
    onOutput?.(`\n[The workload has printed over ${formatBytes(forwardedOutput)}. The run keeps only the end.]\n`)
  }

  private diagnose(): RunnerEnded {
    const { exitCode, signalCode } = this.child
    if (/heap out of memory|Fatal JavaScript invalid size/.test(this.output)) {
      return new RunnerEnded('crashed', 'The workload ran out of memory.')
    }
    if (signalCode === 'SIGKILL') {
      return new RunnerEnded('crashed', 'The workload was killed (SIGKILL), perhaps because memory ran out.')
    }
    // On Windows a crash is an exit status with its top bit set.
    if (signalCode === null && exitCode! < 2 ** 31) {
      return new RunnerEnded('failed', `The workload's process exited early, with status ${exitCode}.`)
    }
    const isBadAccess = signalCode === 'SIGSEGV' || exitCode === windowsAccessViolation
    const hint = isBadAccess ? ' On a CPU device, this is often a kernel that reaches outside a buffer.' : ''
    return new RunnerEnded('crashed', `The workload crashed (${signalCode ?? `0x${exitCode!.toString(16)}`}).${hint}`)
  }
}
