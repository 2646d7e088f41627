const digitBits = 11
const digitMask = (1 << digitBits) - 1

/** The indices below `length` that pass `keep`, ascending. */
export function rowsWhere(length: number, keep: (row: number) => boolean): Uint32Array {
  const rows = new Uint32Array(length)
  let count = 0
  for (let row = 0; row < length; row++) if (keep(row)) rows[count++] = row
  return rows.subarray(0, count)
}

/**
 * `rows` in ascending order of `keys[row]`, which must be whole numbers. Stable, and linear in time: a radix sort.
 * It may return or overwrite `rows`.
 */
export function sortRows(rows: Uint32Array, keys: ArrayLike<number>): Uint32Array {
  let least = Infinity
  let greatest = -Infinity
  let sorted = true
  for (let i = 0; i < rows.length; i++) {
    const key = keys[rows[i]]
    if (key < greatest) sorted = false
    else greatest = key
    if (key < least) least = key
  }
  if (sorted) return rows

  // Keys travel with their rows, so that no pass reads memory at random.
  let values = new Float64Array(rows.length)
  for (let i = 0; i < rows.length; i++) values[i] = keys[rows[i]] - least
  let spareValues = new Float64Array(rows.length)
  let spareRows: Uint32Array = new Uint32Array(rows.length)
  for (let unit = 1; unit <= greatest - least; unit *= 1 << digitBits) {
    distribute(rows, values, 1 / unit, spareRows, spareValues)
    ;[rows, spareRows, values, spareValues] = [spareRows, rows, spareValues, values]
  }
  return rows
}

function distribute(rows: Uint32Array, keys: Float64Array, scale: number, toRows: Uint32Array, toKeys: Float64Array) {
  const next = new Uint32Array(digitMask + 2)
  for (let i = 0; i < keys.length; i++) next[((keys[i] * scale) & digitMask) + 1]++
  for (let digit = 1; digit <= digitMask; digit++) next[digit] += next[digit - 1]
  for (let i = 0; i < keys.length; i++) {
    const at = next[(keys[i] * scale) & digitMask]++
    toRows[at] = rows[i]
    toKeys[at] = keys[i]
  }
}

/** The first index in `[from, to)` of ascending `values` whose value is above `limit`; `to` if there is none. */
export function firstAbove(values: ArrayLike<number>, limit: number, from = 0, to = values.length): number {
  while (from < to) {
    const middle = (from + to) >>> 1
    if (values[middle] > limit) to = middle
    else from = middle + 1
  }
  return from
}

/** For each of `groups`, the indices below `length` that `groupOf` puts in it, ascending. A negative group is none. */
export function groupRows(length: number, groups: number, groupOf: (row: number) => number): Uint32Array[] {
  const counts = new Uint32Array(groups)
  for (let row = 0; row < length; row++) {
    const group = groupOf(row)
    if (group >= 0) counts[group]++
  }
  const rows = Array.from(counts, (count) => new Uint32Array(count))
  counts.fill(0)
  for (let row = 0; row < length; row++) {
    const group = groupOf(row)
    if (group >= 0) rows[group][counts[group]++] = row
  }
  return rows
}
