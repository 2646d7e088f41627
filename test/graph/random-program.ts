import * as fc from 'fast-check'
import { simulate } from '../support/simulate.ts'

const bufferBytes = 8
const small = fc.nat(1000)
const kinds = ['write', 'read', 'fill', 'copy', 'rectangle', 'kernel', 'kernel', 'marker', 'barrier']
const hostSteps = ['finish', 'wait', 'poll', 'callback', 'gate', 'open gate']

const step = fc.record({
  kind: fc.constantFrom(...kinds, ...hostSteps),
  queue: small,
  thread: small,
  memories: fc.tuple(small, small),
  range: fc.option(fc.tuple(small, small)),
  after: fc.array(small, { maxLength: 3 }),
  blocking: fc.nat(4).map((n) => n === 0),
  offsetLaunch: fc.nat(4).map((n) => n === 0),
})

export const randomProgram = fc.record({
  outOfOrder: fc.array(fc.boolean(), { minLength: 1, maxLength: 3 }),
  threads: fc.integer({ min: 1, max: 2 }),
  steps: fc.array(step, { maxLength: 30, size: 'max' }),
})

/**
 * Runs a random program, and works out beside it, straight from the specification and with no use of the graph, what
 * each command follows (`before`; `beforeByPolls` if polls count) and touches (`touches`: single bytes, by name).
 */
export function runRandom({ outOfOrder, threads, steps }) {
  const commands = []
  const trace = simulate((cl) => {
    const queues = outOfOrder.map((loose, i) => cl.queue(`q${i}`, { outOfOrder: loose }))
    const buffers = [{}, { writeOnly: true }].map((flags, i) => cl.buffer(`b${i}`, { size: bufferBytes, ...flags }))
    const memories = [
      ...buffers.map((buffer, root) => ({ ...buffer, root, offset: 0, certain: root === 1 })),
      ...[0, 4].map((offset) => ({ ...cl.subBuffer('', buffers[0], offset, 4), root: 0, offset })),
    ]
    const host = cl.hostMemory()
    /** Commands and user events. Each has `links` to what it follows directly (a user event, once set), and a thread what it has seen. */
    const events = []
    const seen = Array.from({ length: threads }, () => [])
    const canEnd = (event) => [event, ...ancestors(event, true)].every(({ links }) => links)

    function enqueue({ kind, queue: q, memories: picks, range, after, blocking, offsetLaunch }, known) {
      const queue = queues[q % queues.length]
      const [first, second] = picks.map((pick) => memories[pick % memories.length])
      const waits = events.length > 0 ? after.map((pick) => events[pick % events.length]) : []
      const inQueue = commands.filter((command) => command.queue === queue)
      const drains = !outOfOrder[q % queues.length] || (['marker', 'barrier'].includes(kind) && waits.length === 0)
      const earlier = inQueue.filter((command) => drains || command.barrier)
      const follows = [...[...waits, ...earlier].map((event) => ({ event })), ...known]
      const blocks = blocking && ['write', 'read'].includes(kind) && follows.every(({ event }) => canEnd(event))
      const offset = range ? range[0] % first.size : 0
      const size = range ? 1 + (range[1] % (first.size - offset)) : first.size
      const options = { after: waits, blocking: blocks }
      const touches = []
      const touch = (memory, bytes, mode) =>
        touches.push({ root: memory.root, bytes: bytes.map((byte) => memory.offset + byte), ...mode })
      const span = (from, count) => Array.from({ length: count }, (_, i) => from + i)

      let event
      if (kind === 'kernel') {
        event = queue.run(`k${commands.length}`, {
          ...options,
          reads: [first],
          writes: [second],
          offset: +offsetLaunch,
        })
        touch(first, span(0, first.size), { kernel: true, offsetLaunch })
        touch(second, span(0, second.size), { kernel: true, offsetLaunch, writes: true, guessed: !second.certain })
      } else if (kind === 'copy') {
        event = queue.copy(first, second, options)
        touch(first, span(0, Math.min(first.size, second.size)), {})
        touch(second, span(0, Math.min(first.size, second.size)), { writes: true })
      } else if (kind === 'rectangle') {
        const corner = offset % 2
        const tile = { memory: first.handle, origin: [corner], region: [1, 2, 1], pitch: [2], host: cl.hostMemory() }
        event = queue.enqueue('clEnqueueWriteBufferRect', 'to device', { ...options, ...tile })
        touch(first, [corner, corner + 2], { writes: true })
      } else if (kind === 'marker' || kind === 'barrier') event = queue[kind](options)
      else {
        event = queue[kind](first, { ...options, offset, size, host: host + (picks[1] % 16) })
        touch(first, span(offset, size), { writes: kind !== 'read' })
        if (kind !== 'fill') touch({ root: 'host', offset: picks[1] % 16 }, span(0, size), { writes: kind === 'read' })
      }
      commands.push(Object.assign(event, { touches, links: follows }))
      events.push(event)
      if (blocks) known.push({ event })
    }

    function act(step, known) {
      const event = events[step.queue % events.length]
      const queue = queues[step.queue % queues.length]
      const inQueue = commands.filter((command) => command.queue === queue)
      if (step.kind === 'gate') events.push(cl.userEvent())
      else if (step.kind === 'open gate') {
        const gate = events.find(({ links }) => !links)
        gate?.set()
        if (gate) gate.links = [...known]
      } else if (step.kind === 'finish') {
        if (!inQueue.every(canEnd)) return
        queue.finish()
        known.push(...inQueue.map((event) => ({ event })))
      } else if (!hostSteps.includes(step.kind)) enqueue(step, known)
      else if (!event || !canEnd(event)) return
      else if (step.kind === 'callback') {
        cl.callback(event, () => enqueue({ ...step, kind: 'fill', queue: step.thread }, [...known, { event }]))
      } else {
        if (step.kind === 'wait') cl.wait([event])
        else cl.poll(event)
        known.push({ event, polled: step.kind === 'poll' })
      }
    }

    for (const step of steps) cl.thread(`t${step.thread % threads}`, () => act(step, seen[step.thread % threads]))
  })
  for (const command of commands) {
    command.before = ancestors(command, false)
    command.beforeByPolls = ancestors(command, true)
  }
  return { trace, commands }
}

function ancestors(event, byPolls) {
  const found = new Set([event])
  for (const { links = [] } of found) for (const link of links) if (byPolls || !link.polled) found.add(link.event)
  found.delete(event)
  return found
}
