import type * as api from '../api.ts'
import type { CommandOptions, CommandTarget } from './enqueuer.ts'
import { requireSameType, usable, type DeviceBuffer } from './memory.ts'
import { requireKnown } from './options.ts'
import { regionOf, sideOf } from './rectangles.ts'
import type { Session } from './session.ts'
import { arrayOf, requireWithin } from './values.ts'

// The commands on buffers that both a queue and a command buffer take.

function pairOf(session: Session, source: unknown, target: unknown): [DeviceBuffer, DeviceBuffer] {
  const [from, to] = [usable(session, source), usable(session, target)]
  requireSameType(from, to)
  return [from, to]
}

/** A range's offset and size. */
export function bytesOf(
  buffer: DeviceBuffer,
  { offset = 0, length = Math.max(0, buffer.length - offset) }: CommandOptions<api.Range>,
): number[] {
  requireWithin(buffer, offset, length)
  return [offset * buffer.elementBytes, length * buffer.elementBytes]
}

export function copy<Made>(
  queue: CommandTarget<Made>,
  source: unknown,
  target: unknown,
  options: CommandOptions<api.Copy> = {},
): Made {
  const [from, to] = pairOf(queue.session, source, target)
  requireKnown('copy', options)
  const { sourceOffset = 0, targetOffset = 0, length = Math.max(0, from.length - sourceOffset) } = options
  requireWithin(from, sourceOffset, length)
  requireWithin(to, targetOffset, length)
  const words = [from.handle, to.handle, ...[sourceOffset, targetOffset, length].map((n) => n * from.elementBytes)]
  return queue.enqueue('clEnqueueCopyBuffer', options, words)
}

export function copyRect<Made>(
  queue: CommandTarget<Made>,
  source: unknown,
  target: unknown,
  options: CommandOptions<api.RectCopy>,
): Made {
  const [from, to] = pairOf(queue.session, source, target)
  requireKnown('copyRect', options)
  const region = regionOf(options?.region, from.elementBytes)
  const a = sideOf(from, from.elementBytes, options.region, options.source)
  const b = sideOf(to, from.elementBytes, options.region, options.target)
  const values = [from.handle, to.handle, a.origin, b.origin, region, ...a.pitches, ...b.pitches]
  return queue.enqueue('clEnqueueCopyBufferRect', options, values.flat(), values)
}

export function fill<Made>(
  queue: CommandTarget<Made>,
  target: unknown,
  pattern: api.Pattern,
  options: CommandOptions<api.Range> = {},
): Made {
  const buffer = usable(queue.session, target)
  requireKnown('fill', options)
  const range = bytesOf(buffer, options)
  const bytes = arrayOf(buffer.type, [pattern].flat())
  const values = [buffer.handle, bytes, bytes.byteLength, ...range]
  return queue.enqueue('clEnqueueFillBuffer', options, [buffer.handle, ...range], values)
}
