import * as fc from 'fast-check'
import { lanesOf } from '../../src/core/timeline/model.ts'
import { TraceBuilder } from '../../src/core/trace/builder.ts'
import { finishTrace } from '../../src/core/trace/finish.ts'
import { Kind } from '../../src/core/trace/model.ts'
import { readerOf } from '../../src/core/run-reader.ts'
import { buildTimeline } from '../../src/core/timeline/build.ts'

/** Commands are `{ queue, kind, start, length, waits? }`. Queue 0 is in-order and the others are not. */
export function traceOf(commands, { queues = 3, names = [] } = {}) {
  const builder = new TraceBuilder()
  builder.sharedClock = true
  builder.devices.push({ id: 'gpu', name: 'GPU', type: 'gpu' })
  builder.processes.push({ pid: 1, name: 'program' })
  for (let queue = 0; queue < queues; queue++) {
    const order = queue === 0 ? 'in-order' : 'out-of-order'
    builder.queues.push({ name: names[queue] ?? `queue ${queue}`, device: 0, process: 0, order })
  }
  for (const { queue, kind, start, length, waits = [] } of commands) {
    const command = builder.addCommand(Kind[kind], queue, builder.intern(kind))
    builder.setStamp(command, 'start', BigInt(1000 + start))
    builder.setStamp(command, 'end', BigInt(1000 + start + length))
    for (const event of waits) builder.addWait(event)
  }
  return finishTrace(builder)
}

/** One line a queue, one character for each `unit` nanoseconds: K is a kernel, W a write and R a read. */
export function traceFromPicture(picture, unit = 1000) {
  const kinds = { K: 'kernel', W: 'write', R: 'read' }
  const commands = picture.flatMap((line, queue) =>
    [...line.matchAll(/([KWR])-*/g)].map((match) => ({
      queue,
      kind: kinds[match[1]],
      start: match.index * unit,
      length: match[0].length * unit,
    })),
  )
  return traceOf(commands, { queues: picture.length })
}

const anyScale = (max) => fc.oneof(fc.nat(4), fc.nat(max / 50), fc.nat(max))

/** Crowds and gaps, slices of no length and slices that cross many tiles. */
export const anyTrace = fc
  .array(
    fc.record({
      queue: fc.nat(2),
      kind: fc.constantFrom('kernel', 'write', 'read', 'copy'),
      gap: anyScale(5000),
      length: anyScale(5000),
    }),
    { minLength: 1, maxLength: 150, size: 'max' },
  )
  .map((commands) => {
    let start = 0
    return traceOf(commands.map((command) => ({ ...command, start: (start += command.gap) })))
  })

export const laneNamed = (timeline, name) => lanesOf(timeline.info).find((lane) => lane.name === name)

/** A surface that notes what is drawn on it. */
export function recordingSurface(pixelRatio = 1) {
  const calls = { rects: [], texts: [], lines: [], polygons: [] }
  return {
    ...calls,
    pixelRatio,
    rect: (x, y, width, height, color) => calls.rects.push({ x, y, width, height, color }),
    line: (points, color) => calls.lines.push({ points, color }),
    polygon: (points, color) => calls.polygons.push({ points, color }),
    text: (text, x, y) => calls.texts.push({ text, x, y }),
    measure: (text) => text.length * 6,
  }
}

export const timelineOf = (trace, leafSlices?) => buildTimeline(readerOf(trace), leafSlices)
