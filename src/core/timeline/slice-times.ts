import { keepingRecent } from '../columns/recent.ts'
import { blockRows, type TraceSource } from '../trace/source.ts'
import { drawnEndNs } from './host-lanes.ts'
import type { ReadTimes } from './index/tiles.ts'

/** The leaves of many tracks lie in the same blocks. Each block takes a megabyte. */
const blocksKept = 48

/** Where commands and calls are drawn. */
export function sliceTimesOf(source: TraceSource): ReadTimes {
  const blocks = {
    commands: keepingRecent(blocksKept, (first: number) =>
      source.load('commands', ['startNs', 'endNs'], first, first + blockRows),
    ),
    calls: keepingRecent(blocksKept, (first: number) => {
      const { enterNs, exitNs } = source.load('calls', ['enterNs', 'exitNs'], first, first + blockRows)
      const endNs = new Float64Array(enterNs.length)
      for (let row = 0; row < endNs.length; row++) endNs[row] = drawnEndNs(source.header, enterNs[row], exitNs[row])
      return { startNs: enterNs, endNs, first }
    }),
  }
  return (table, ids) => {
    const [startNs, endNs] = [new Float64Array(ids.length), new Float64Array(ids.length)]
    for (let i = 0; i < ids.length;) {
      const block = blocks[table](ids[i] - (ids[i] % blockRows))
      for (; ids[i] >= block.first && ids[i] < block.first + blockRows; i++) {
        startNs[i] = block.startNs[ids[i] - block.first]
        endNs[i] = block.endNs[ids[i] - block.first]
      }
    }
    return { startNs, endNs }
  }
}
