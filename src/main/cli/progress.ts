import type { Observers } from '../record/observers.ts'
import { colors } from './colors.ts'
import { textFor } from './destination.ts'
import { wrap } from './text.ts'
import { plain } from '../../core/text.ts'

export interface TerminalObservers extends Observers, Disposable {
  readonly signal: AbortSignal
  /** Shows a line of progress until the next. */
  readonly status: (text: string) => void
  /** Clears the progress and gives Ctrl-C back. Call it before printing the result. */
  readonly close: () => void
}

const stopSignals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

/** A line of progress on a terminal's standard error, which whatever is printed next replaces. */
export function statusLine() {
  const { stderr } = process
  let lineIsOurs = false
  const print = (text: string): void => {
    if (lineIsOurs) stderr.write('\r\x1b[K')
    lineIsOurs = false
    stderr.write(text)
  }
  const show = (text: string): void => {
    if (!stderr.isTTY) return
    print(textFor(stderr, () => colors.dim(plain(text).slice(0, (stderr.columns || 80) - 1))))
    lineIsOurs = true
  }
  return { print, show }
}

/** Progress, output and hang reports on standard error, and Ctrl-C as Stop. `progress: false` leaves the line alone. */
export function terminalObservers({ progress = true } = {}): TerminalObservers {
  const stop = new AbortController()
  // Another listener means that the signal is to be ignored, or is passed on to a captured program.
  const onSignal = (name: NodeJS.Signals) => process.listenerCount(name) === 1 && stop.abort()
  for (const signal of stopSignals) process.on(signal, onSignal)

  const { print, show } = statusLine()
  let midLine = false
  const status = (text: string) => {
    if (progress && !midLine) show(text)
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
    onProgress: ({ message }) => status(message),
    onOutput(text) {
      print(text)
      if (text) midLine = !text.endsWith('\n')
    },
    onHang(finding) {
      if (!finding) return
      print(
        textFor(process.stderr, () => `${colors.yellow('No progress for ten seconds.')}\n${wrap(finding.message)}\n`),
      )
      print('It is still running. Press Ctrl-C to stop it and keep the run.\n')
    },
  }
}
