import * as fc from 'fast-check'
import { simulate } from '../support/simulate.ts'

const small = fc.nat(1000)
const enqueues = [
  'write',
  'write',
  'read',
  'fill',
  'copy',
  'kernel',
  'kernel',
  'kernel',
  'marker',
  'barrier',
  'map',
  'unmap',
]
const hostSteps = [
  'finish',
  'flush',
  'wait',
  'poll',
  'callback',
  'gate',
  'open gate',
  'open gate',
  'argument',
  'failure',
]

const step = fc.record({
  kind: fc.constantFrom(...enqueues, ...enqueues, ...hostSteps),
  queue: small,
  thread: small,
  memories: fc.tuple(small, small),
  range: fc.option(fc.tuple(small, small), { freq: 2 }),
  /** How many events back. */
  after: fc.array(fc.oneof(fc.nat(3), small), { maxLength: 3 }),
  blocking: fc.nat(5).map((n) => n === 0),
})

export const randomRun = fc.record({
  outOfOrder: fc.array(fc.boolean(), { minLength: 1, maxLength: 3 }),
  threads: fc.integer({ min: 1, max: 3 }),
  /** Without it the host never waits, so the queues never drain. */
  waits: fc.nat(3).map((n) => n > 0),
  /** Each command then also waits for the one before it, so that few race. */
  chained: fc.boolean(),
  hangs: fc.boolean(),
  steps: fc.array(step, { maxLength: 70, size: 'max' }),
})

/** The trace of a program with threads, out-of-order queues, user events, callbacks and maps, and how its run ended. */
export function recordRandomRun({ outOfOrder, threads, waits, chained, hangs, steps }) {
  const trace = simulate((cl) => {
    const queues = outOfOrder.map((loose, i) => cl.queue(`q${i}`, { outOfOrder: loose }))
    const buffers = [{}, { writeOnly: true }, { filled: true }].map((flags) => cl.buffer('', { size: 8, ...flags }))
    const memories = [...buffers, ...[0, 4].map((offset) => cl.subBuffer('', buffers[0], offset, 4))]
    const host = cl.hostMemory()
    const shared = cl.kernel('shared', ['uint value'])
    const [events, commands, gates, maps] = [[], [], [], []]
    const back = (count) => events.at(-1 - (count % events.length))
    const canEnd = (event) => {
      const needed = new Set([event])
      for (const { follows = [] } of needed) for (const other of follows) needed.add(other)
      return !gates.some((gate) => needed.has(gate))
    }

    function enqueue({ kind, queue: q, memories: picks, range, after, blocking }) {
      const queue = queues[q % queues.length]
      const [first, second] = picks.map((pick) => memories[pick % memories.length])
      const listed = [...after.map(back), chained && q % 7 > 0 && commands.at(-1)].filter(Boolean)
      const offset = range ? range[0] % first.size : 0
      const size = range ? 1 + (range[1] % (first.size - offset)) : first.size
      const blocks = waits && blocking && gates.length === 0
      const options = { after: listed, line: 1 + (q % 2), eventTaken: q % 5 === 0 }
      const pointer = q % 4 === 0 && maps.length > 0 ? maps[0].pointer : host + (picks[1] % 32)
      let event
      if (kind === 'kernel') event = queue.run(`k${q % 2}`, { ...options, reads: [first], writes: [second], global: 2 })
      else if (kind === 'argument') event = queue.launch(shared, options)
      else if (kind === 'copy') event = queue.copy(first, second, options)
      else if (kind === 'marker' || kind === 'barrier') event = queue[kind](options)
      else if (kind === 'map')
        maps.push((event = queue.map(first, q % 2 ? 'read' : 'write', { ...options, offset, size })))
      else if (kind === 'unmap') event = maps.length > 0 ? queue.unmap(maps.shift(), options) : queue.marker(options)
      else event = queue[kind](first, { ...options, offset, size, host: pointer, blocking: blocks && kind !== 'fill' })
      for (const list of [events, commands]) list.push(event)
    }

    function act(step) {
      const { kind } = step
      const event = back(step.after[0] ?? 0)
      const queue = queues[step.queue % queues.length]
      if (enqueues.includes(kind)) enqueue(step)
      else if (kind === 'flush') queue.flush()
      else if (kind === 'failure') cl.call('clFlush', { queue: queue.handle, error: -5 })
      else if (kind === 'argument' && (step.blocking || step.range)) cl.setArgument(shared, 0, 1)
      else if (kind === 'argument') enqueue(step)
      else if (kind === 'gate') gates.push(events[events.push(cl.userEvent()) - 1])
      else if (kind === 'open gate') gates.shift()?.set()
      else if (!waits || !event) return
      else if (kind === 'finish') {
        if (commands.every((command) => command.queue !== queue || canEnd(command))) queue.finish()
      } else if (!canEnd(event)) return
      else if (kind === 'wait') cl.wait([event])
      else if (kind === 'poll') cl.poll(event)
      else
        cl.callback(event, () =>
          step.range ? gates.shift()?.set() : enqueue({ ...step, kind: 'fill', blocking: false }),
        )
    }

    // Threads take turns of several steps, so that some start late and end early.
    steps.forEach((step, i) => cl.thread(`t${steps[i - (i % 4)].thread % threads}`, () => act(step)))
    if (hangs && commands.length > 0) cl.wait([queues[0].marker({ after: [...commands.slice(-2), ...gates] })])
  })
  return { trace, status: trace.calls.exitNs.some(Number.isNaN) ? 'timed-out' : 'complete' }
}
