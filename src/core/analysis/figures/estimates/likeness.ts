import { globalSizeOf, sizeWords } from '../../../trace/launch.ts'
import { Kind, none } from '../../../trace/model.ts'
import { blockRows, type Rows, type TraceSource } from '../../../trace/source.ts'

const sizeClasses = 64
const sizeClassOf = (size: number) => (size >= 1 ? Math.min(Math.floor(Math.log2(size)) + 1, sizeClasses - 1) : 0)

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
  const pages = new Map<number, Uint32Array>()
  const itemsOf = (launch: number) => {
    const first = launch - (launch % blockRows)
    let words = pages.get(first)
    if (!words) pages.set(first, (words = source.load('launches', ['word'], first, first + blockRows + sizeWords).word))
    return globalSizeOf(words.subarray(launch - first, launch - first + sizeWords)).reduce((all, n) => all * n, 1)
  }
  const likeness = new Float64Array(length)
  let [lastLaunch, launchClass, lastBytes, bytesClass] = [none, 0, 0, 0]
  for (let row = 0; row < length; row++) {
    const isLaunch = kind[row] === Kind.kernel && detail[row] !== none
    if (isLaunch && detail[row] !== lastLaunch) launchClass = sizeClassOf(itemsOf((lastLaunch = detail[row])))
    if (!isLaunch && bytes[row] !== lastBytes) bytesClass = sizeClassOf((lastBytes = bytes[row]))
    const size = isLaunch ? launchClass : bytesClass
    likeness[row] = (name[row] * devices.length + queues[queue[row]].device) * sizeClasses + size
  }
  return likeness
}
