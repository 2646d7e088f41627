import colors from 'picocolors'
import { plural } from '../../core/units.ts'
import type { Observers } from '../recording/recording.ts'
import { plain, wrap } from './text.ts'

export interface TerminalObservers extends Observers, Disposable {
  readonly signal: AbortSignal
  /** Shows a line of progress until the next. */
  readonly status: (text: string) => void
  /** Clears the progress and gives Ctrl-C back. Call it before printing the result. */
  readonly close: () => void
}

const stopSignals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

/** Progress, output and hang reports on standard error, and Ctrl-C as Stop. `progress: false` leaves the line alone. */
export function terminalObservers({ progress = true } = {}): TerminalObservers {
  const { stderr } = process
  const stop = new AbortController()
  const onSignal = () => stop.abort()
  for (const signal of stopSignals) process.on(signal, onSignal)

  let lineIsOurs = false
  let midLine = false
  const print = (text: string) => {
    if (lineIsOurs) stderr.write('\r\x1b[K')
    lineIsOurs = false
    stderr.write(text)
  }
  const status = (text: string) => {
    if (!progress || !stderr.isTTY || midLine) return
    print(colors.dim(plain(text).slice(0, (stderr.columns || 80) - 1)))
    lineIsOurs = true
  }
  const close = () => {
    print('')
    for (const signal of stopSignals) process.off(signal, onSignal)
  }
  return {
    signal: stop.signal,
    status,
    close,
    [Symbol.dispose]: close,
    onProgress({ repetition, warmup, commandCount }) {
      status(`${warmup ? 'Warm-up' : 'Repetition'} ${repetition + 1}: ${plural(commandCount, 'command')}`)
    },
    onOutput(text) {
      print(text)
      if (text) midLine = !text.endsWith('\n')
    },
    onHang(finding) {
      if (!finding) return
      print(`${colors.yellow('No progress for ten seconds.')}\n${wrap(finding.message)}\n`)
      print('It is still running. Press Ctrl-C to stop it and keep the run.\n')
    },
  }
}
