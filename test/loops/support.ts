import { findLoops } from '../../src/core/analysis/phases/loops/find-loops.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { simulate } from '../support/simulate.ts'

/**
 * Runs a program that is written as text. A capital letter launches the kernel of that name, `w` writes, `r` reads, `b`
 * reads and blocks, `|` calls clFinish and `.` is a millisecond of the host's own work. A digit changes the thread, and
 * each thread has its own queue. `options(letter, id)` gives those of a command.
 */
export function program(text, options = () => ({}), driver = {}) {
  return simulate((cl) => {
    const [queues, buffer] = [{}, cl.buffer('data')]
    let thread = '0'
    for (const letter of text.replaceAll(' ', '')) {
      if (/\d/.test(letter)) thread = letter
      else cl.thread(thread, () => act(letter, (queues[thread] ??= cl.queue(`queue ${thread}`))))
    }
    function act(letter, queue) {
      const given = { ms: 0.1, ...options(letter, cl.commands.length) }
      if (letter === '|') queue.finish()
      else if (letter === '.') cl.sleep(1)
      else if (letter === 'w') queue.write(buffer, given)
      else if (letter === 'r' || letter === 'b') queue.read(buffer, { ...given, blocking: letter === 'b' })
      else queue.run(letter, given)
    }
  }, driver)
}

export const loopsOf = (trace) => findLoops(sourceOf(trace)).loops

/** Such as `['300 × 2']`. */
export const shapesOf = (text) =>
  loopsOf(program(text)).map((loop) => `${loop.iterations} × ${loop.commandsPerIteration}`)

export const times = (count, body) =>
  Array.from({ length: count }, (_, i) => (typeof body === 'string' ? body : body(i))).join('')
