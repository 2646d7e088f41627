import { constants, zstdCompressSync, zstdDecompressSync } from 'node:zlib'
import { bytesOf } from '../../../../core/columns/table.ts'
import type { Lanes } from './lanes.ts'

// One column of one block as bytes. Libraries and .qscope files hold these, so the layout never changes; a new way of
// encoding takes a new flag. docs/formats.md describes it.

const BlockFlag = { high: 1, whole: 2 } as const
/** How a lane's values are predicted. With neither flag, each is predicted to equal the first. */
const LaneFlag = { fromBase: 1, fromPrevious: 2 } as const

const blockHeadBytes = 5
const laneHeadBytes = 6
const mostRows = 1 << 16
const sampleRows = 256
/** A shorter plane gains less than Zstandard's own header costs. */
const leastToCompress = 48

const params = { [constants.ZSTD_c_compressionLevel]: 1, [constants.ZSTD_c_checksumFlag]: 1 }
const zeros = new Int32Array(mostRows)
const planeRoom = new Uint8Array(4 * mostRows)

export const compress = (bytes: Uint8Array): Buffer =>
  zstdCompressSync(bytes, { params, chunkSize: bytes.length + 512 })

const zigzag = (value: number) => (value << 1) ^ (value >> 31)
const unzigzag = (code: number) => (code >>> 1) ^ -(code & 1)

function isConstant(values: Int32Array | Uint8Array): boolean {
  return Buffer.compare(bytesOf(values.subarray(1)), bytesOf(values.subarray(0, -1))) === 0
}

/** The prediction that leaves the fewest bits in a sample of the rows. */
function bestFlags(values: Int32Array, base: Int32Array | undefined): number {
  const step = Math.ceil(values.length / sampleRows) | 1
  let [best, fewestBits] = [0, Infinity]
  for (const flags of base ? [0, 2, 1, 3] : [0, 2]) {
    const less = flags & LaneFlag.fromBase ? base! : zeros
    let bits = 0
    for (let row = 1; row < values.length; row += step) {
      const other = flags & LaneFlag.fromPrevious ? row - 1 : 0
      const miss = (values[row] - less[row] - (values[other] - less[other])) | 0
      // A difference of two draws from a few values is no larger than they are, but there are more of its kind.
      bits += 32 - Math.clz32(zigzag(miss)) + (flags & LaneFlag.fromPrevious ? 1.5 : 0)
    }
    if (bits < fewestBits) [best, fewestBits] = [flags, bits]
  }
  return best
}

/** Puts the misses of the prediction into `planeRoom`, bytes of equal weight together. Returns how many planes count. */
function fillPlanes(values: Int32Array, base: Int32Array, first: number, follow: number): number {
  const rows = values.length
  const room = planeRoom
  let used = 0
  for (let row = 0, predicted = first | 0; row < rows; row++) {
    const miss = (values[row] - base[row] - predicted) | 0
    predicted = (predicted + (miss & follow)) | 0
    const code = (miss << 1) ^ (miss >> 31)
    used |= code
    room[row] = code
    room[row + mostRows] = code >> 8
    room[row + 2 * mostRows] = code >> 16
    room[row + 3 * mostRows] = code >> 24
  }
  return (39 - Math.clz32(used)) >> 3
}

function encodeLane(values: Int32Array, base: Int32Array | undefined, parts: Uint8Array[]): void {
  const constant = isConstant(values)
  const flags = constant ? 0 : bestFlags(values, base)
  const less = flags & LaneFlag.fromBase ? base! : zeros
  const first = (values[0] - less[0]) | 0
  const planeCount = constant ? 0 : fillPlanes(values, less, first, flags & LaneFlag.fromPrevious ? -1 : 0)
  const head = Buffer.allocUnsafe(laneHeadBytes + 4 * planeCount)
  head[0] = flags
  head[1] = planeCount
  head.writeInt32LE(first, 2)
  parts.push(head)
  for (let index = 0; index < planeCount; index++) {
    const plane = planeRoom.subarray(index * mostRows, index * mostRows + values.length)
    const packed = plane.length < leastToCompress ? plane : compress(plane)
    parts.push(packed.length < plane.length ? packed : plane.slice())
    head.writeUInt32LE(parts.at(-1)!.length, laneHeadBytes + 4 * index)
  }
}

/** `base` is the low lane of a column whose values are close to these. Decoding needs it again, unchanged. */
export function encodeBlock({ low, high, whole }: Lanes, base?: Int32Array): Buffer {
  const head = Buffer.allocUnsafe(blockHeadBytes)
  head[0] = (high ? BlockFlag.high : 0) | (whole ? BlockFlag.whole : 0)
  head.writeUInt32LE(low.length, 1)
  const parts: Uint8Array[] = [head]
  encodeLane(low, base?.length === low.length ? base : undefined, parts)
  if (high) encodeLane(high, undefined, parts)
  return Buffer.concat(parts)
}

export class InvalidBlock extends Error {}

function demand(holds: boolean): asserts holds {
  if (!holds) throw new InvalidBlock('A block of a column is not valid.')
}

function unpack(stored: Buffer, rows: number): Uint8Array {
  if (stored.length === rows) return stored
  try {
    return zstdDecompressSync(stored, { chunkSize: rows + 64, maxOutputLength: rows })
  } catch (cause) {
    throw new InvalidBlock('A block of a column cannot be unpacked.', { cause })
  }
}

function joinPlanes(values: Int32Array, base: Int32Array, first: number, follow: number): void {
  const room = planeRoom
  for (let row = 0, predicted = first | 0; row < values.length; row++) {
    const code =
      room[row] | (room[row + mostRows] << 8) | (room[row + 2 * mostRows] << 16) | (room[row + 3 * mostRows] << 24)
    const miss = unzigzag(code)
    values[row] = base[row] + predicted + miss
    predicted = (predicted + (miss & follow)) | 0
  }
}

/** `joinPlanes` for one plane and no base, as most lanes are, in a third of the time. */
function widenPlane(values: Int32Array, first: number, follow: number): void {
  for (let row = 0, predicted = first | 0; row < values.length; row++) {
    const miss = unzigzag(planeRoom[row])
    values[row] = predicted + miss
    predicted = (predicted + (miss & follow)) | 0
  }
}

/** Returns where the lane's bytes end. */
function decodeLane(bytes: Buffer, at: number, values: Int32Array, baseOf: () => Int32Array | undefined): number {
  const rows = values.length
  demand(at + laneHeadBytes + 4 * bytes[at + 1] <= bytes.length)
  const first = bytes.readInt32LE(at + 2)
  const [flags, planeCount] = [bytes[at], bytes[at + 1]]
  demand(flags <= (LaneFlag.fromBase | LaneFlag.fromPrevious) && planeCount <= 4)
  // Before `planeRoom` is filled, since this may decode another column.
  const base = flags & LaneFlag.fromBase ? baseOf() : zeros
  demand(base !== undefined && (base === zeros || base.length === rows))
  let end = at + laneHeadBytes + 4 * planeCount
  if (planeCount === 0 && base === zeros) {
    values.fill(first)
    return end
  }
  for (let index = 0; index < planeCount; index++) {
    const stored = bytes.subarray(end, (end += bytes.readUInt32LE(at + laneHeadBytes + 4 * index)))
    const plane = unpack(stored, rows)
    demand(plane.length === rows)
    planeRoom.set(plane, index * mostRows)
  }
  const follow = flags & LaneFlag.fromPrevious ? -1 : 0
  if (planeCount === 1 && base === zeros) {
    widenPlane(values, first, follow)
    return end
  }
  for (let index = planeCount; index < 4; index++) planeRoom.fill(0, index * mostRows, index * mostRows + rows)
  joinPlanes(values, base, first, follow)
  return end
}

/** Lanes to decode into, for a caller that copies the values before the next block is decoded. */
export const reusedLanes = { low: new Int32Array(mostRows), high: new Int32Array(mostRows) }

/** Throws `InvalidBlock` if the bytes are not a block. `baseOf` is called only if they were encoded against a base. */
export function decodeBlock(
  bytes: Buffer,
  baseOf: () => Int32Array | undefined = () => undefined,
  into: Partial<typeof reusedLanes> = {},
): Lanes {
  demand(bytes.length > blockHeadBytes)
  const rows = bytes.readUInt32LE(1)
  demand(bytes[0] <= (BlockFlag.high | BlockFlag.whole) && rows <= mostRows)
  const lane = (name: keyof typeof into) => into[name]?.subarray(0, rows) ?? new Int32Array(rows)
  const low = lane('low')
  const high = bytes[0] & BlockFlag.high ? lane('high') : undefined
  const lowEnd = decodeLane(bytes, blockHeadBytes, low, baseOf)
  demand((high ? decodeLane(bytes, lowEnd, high, () => undefined) : lowEnd) === bytes.length)
  return { low, high, whole: Boolean(bytes[0] & BlockFlag.whole) }
}
