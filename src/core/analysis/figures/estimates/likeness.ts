import { LaunchReader } from '../../../trace/launch-reader.ts'
import { Kind, none } from '../../../trace/model.ts'
import type { Rows, TraceSource } from '../../../trace/source.ts'

const sizeClasses = 64
/** The size's number of bits. */
const sizeClassOf = (size: number) =>
  size < 2 ** 32 ? 32 - Math.clz32(size) : Math.min(Math.floor(Math.log2(size)) + 1, sizeClasses - 1) || 0

export const likenessColumns = ['kind', 'queue', 'name', 'bytes', 'detail'] as const

/**
 * A number for each command, equal for those that the recorder takes to be alike when it decides what to time: the same
 * device and name, and a size within a factor of two.
 */
export function likenessOf(
  source: TraceSource,
  rows: Rows<'commands', (typeof likenessColumns)[number]>,
): Float64Array {
  const { kind, queue, name, bytes, detail, length } = rows
  const { queues, devices } = source.header
  const launches = new LaunchReader(source)
  const likeness = new Float64Array(length)
  for (let row = 0; row < length; row++) {
    const size = kind[row] === Kind.kernel && detail[row] !== none ? launches.workItemsAt(detail[row]) : bytes[row]
    likeness[row] = (name[row] * devices.length + queues[queue[row]].device) * sizeClasses + sizeClassOf(size)
  }
  return likeness
}
