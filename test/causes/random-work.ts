import * as fc from 'fast-check'
import { simulate } from '../support/simulate.ts'

const step = fc.record({
  op: fc.constantFrom(
    'write',
    'write',
    'kernel',
    'kernel',
    'kernel',
    'read',
    'read',
    'marker',
    'barrier',
    'finish',
    'sleep',
  ),
  queue: fc.nat(2),
  buffers: fc.tuple(fc.nat(3), fc.nat(3)),
  after: fc.array(fc.nat(40), { maxLength: 2 }),
  ms: fc.integer({ min: 1, max: 4 }),
  blocking: fc.nat(5).map((n) => n === 0),
  thread: fc.constantFrom('main', 'main', 'other'),
})
export const programs = fc.record({
  outOfOrder: fc.tuple(fc.boolean(), fc.boolean(), fc.boolean()),
  steps: fc.array(step, { minLength: 1, maxLength: 40, size: 'max' }),
})

/** The trace, and the simulator's own commands with what each reads and writes. */
export function run({ outOfOrder, steps }, driver = {}, devices = [0, 0, 0]) {
  const commands = []
  const trace = simulate((cl) => {
    const queues = outOfOrder.map((is, i) => cl.queue('', { outOfOrder: is, device: devices[i] }))
    const buffers = [0, 1, 2, 3].map(() => cl.buffer())
    const perform = ({ op, queue: q, buffers: [a, b], after: ids, ms, blocking }) => {
      const queue = queues[q]
      const after = ids.map((id) => commands[id % commands.length])
      const add = (command, reads, writes) => commands.push(Object.assign(command, { reads, writes }))
      if (op === 'sleep') cl.sleep(ms)
      else if (op === 'finish') queue.finish()
      else if (op === 'write') add(queue.write(buffers[a], { after, ms, blocking }), [], [a])
      else if (op === 'read') add(queue.read(buffers[a], { after, ms, blocking }), [a], [])
      else if (op === 'kernel')
        add(queue.run('k', { reads: [buffers[a]], writes: [buffers[b]], after, ms }), [a, b], [b])
      else add(queue[op]({ after }), [], [])
    }
    for (const each of steps) cl.thread(each.thread, () => perform(each))
    for (const queue of queues) queue.finish()
  }, driver)
  return { trace, commands, work: commands.filter(({ engine }) => engine) }
}
