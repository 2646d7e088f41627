import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import type { Reply, Request } from '../../protocol/protocol.ts'
import { entryPath } from '../paths.ts'
import { withUsersLocale } from '../locale.ts'

/**
 * Once glibc has freed one column, it keeps all later ones of that size for the thread that freed them, even after that
 * thread has ended. Fixed thresholds make it give them back.
 */
const allocatorSettings = { MALLOC_MMAP_THRESHOLD_: `${1 << 20}`, MALLOC_TRIM_THRESHOLD_: `${8 << 20}` }

/**
 * The process that holds the library and the traces, as Electron's main process sees it. It runs on plain Node when the
 * command line passed one on, since Electron's allocator dies on large buffers. After a crash the next call starts it anew.
 */
export class ServiceProcess {
  onReply: (reply: Reply) => void = () => {}
  #child: ChildProcess | null = null
  readonly #unanswered = new Set<number>()

  constructor() {
    this.#start()
  }

  send(request: Request): void {
    if (request.type === 'call') this.#unanswered.add(request.id)
    // A failure to send means that the process has died, which `exit` reports.
    ;(this.#child ?? this.#start()).send(request, () => {})
  }

  cancelAll(): void {
    for (const id of this.#unanswered) this.send({ type: 'cancel', id })
  }

  /** Without its parent the service stops its jobs, stores what they recorded, and exits. */
  async stop(): Promise<void> {
    if (!this.#child?.connected) return
    this.#child.disconnect()
    await once(this.#child, 'exit')
  }

  #start(): ChildProcess {
    const node = process.env.QUEUESCOPE_NODE
    const settings = { ...allocatorSettings, ...(node ? {} : { ELECTRON_RUN_AS_NODE: '1' }) }
    const added = Object.keys(settings).filter((name) => !(name in process.env))
    const child = spawn(node || process.execPath, ['--expose-gc', entryPath('service'), ...added], {
      windowsHide: true,
      env: { ...settings, ...withUsersLocale(process.env) },
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    })
    child.on('message', (reply: Reply) => {
      if (reply.type !== 'progress') this.#unanswered.delete(reply.id)
      this.onReply(reply)
    })
    const lost = (why: string) => {
      if (this.#child === child) this.#child = null
      const message = `The process that reads runs has stopped (${why}). It may have run out of memory. Try again.`
      for (const id of this.#unanswered) this.onReply({ type: 'failure', id, message })
      this.#unanswered.clear()
    }
    child.on('exit', (code, signal) => lost(signal ?? `exit status ${code}`))
    child.on('error', (error) => lost(error.message))
    return (this.#child = child)
  }
}
