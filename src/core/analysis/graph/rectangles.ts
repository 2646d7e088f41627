import { none, type Trace } from '../../trace/model.ts'
import { baseOf } from './footprints.ts'

interface Rectangle {
  readonly begin: number
  readonly rowBytes: number
  readonly rows: number
  readonly slices: number
  readonly rowPitch: number
  readonly slicePitch: number
}

function rectangleOf(trace: Trace, access: number): Rectangle {
  const { accesses, strides } = trace
  const begin = baseOf(trace, access) + accesses.begin[access]
  const stride = accesses.stride[access]
  if (stride === none) {
    const bytes = accesses.end[access] - accesses.begin[access]
    return { begin, rowBytes: bytes, rows: 1, slices: 1, rowPitch: bytes, slicePitch: bytes }
  }
  const rowBytes = strides.rowBytes[stride]
  const rows = strides.rows[stride]
  const rowPitch = strides.rowPitch[stride] || rowBytes
  const slicePitch = strides.slicePitch[stride] || rows * rowPitch
  return { begin, rowBytes, rows, slices: strides.slices[stride], rowPitch, slicePitch }
}

/** Whether any of the rectangle's bytes lies in `[from, to)`: the first row that ends after `from` decides. */
function meetsRange({ begin, rowBytes, rows, slices, rowPitch, slicePitch }: Rectangle, from: number, to: number) {
  const sliceBytes = (rows - 1) * rowPitch + rowBytes
  const slice = Math.max(0, Math.floor((from - begin - sliceBytes) / slicePitch) + 1)
  const sliceBegin = begin + slice * slicePitch
  const row = Math.max(0, Math.floor((from - sliceBegin - rowBytes) / rowPitch) + 1)
  return slice < slices && sliceBegin + row * rowPitch < to
}

/** Tiles side by side: their rows never share a column. */
function inOtherColumns(a: Rectangle, b: Rectangle): boolean {
  const pitch = a.rowPitch
  const onGrid = (r: Rectangle) => r.rowPitch === pitch && (r.slices === 1 || r.slicePitch % pitch === 0)
  const shift = (((b.begin - a.begin) % pitch) + pitch) % pitch
  return onGrid(a) && onGrid(b) && shift >= a.rowBytes && shift + b.rowBytes <= pitch
}

/** Two rectangles that both have more rows than this, as a damaged file may claim, are taken to meet. */
const mostRows = 1 << 20

/** Whether two accesses to one space share a byte. */
export function shareBytes(trace: Trace, first: number, second: number): boolean {
  let a = rectangleOf(trace, first)
  let b = rectangleOf(trace, second)
  if (inOtherColumns(a, b)) return false
  if (a.rows * a.slices > b.rows * b.slices) [a, b] = [b, a]
  if (a.rows * a.slices > mostRows) return true
  for (let slice = 0; slice < a.slices; slice++) {
    for (let row = 0; row < a.rows; row++) {
      const from = a.begin + slice * a.slicePitch + row * a.rowPitch
      if (meetsRange(b, from, from + a.rowBytes)) return true
    }
  }
  return false
}

export function sameBytes(trace: Trace, first: number, second: number): boolean {
  const a = rectangleOf(trace, first)
  const b = rectangleOf(trace, second)
  const sameShape = a.rowBytes === b.rowBytes && a.rows === b.rows && a.slices === b.slices
  return sameShape && a.begin === b.begin && a.rowPitch === b.rowPitch && a.slicePitch === b.slicePitch
}
