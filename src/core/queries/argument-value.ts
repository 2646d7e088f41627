type Scalar = readonly [size: number, read: (view: DataView, at: number) => string]

/** The shortest decimal that gives the same float. */
function floatText(value: number): string {
  for (let digits = 1; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits))
    if (Math.fround(short) === value) return String(short)
  }
  return String(Number(value.toPrecision(9)))
}

// DataView reads halves only from Node 24 on.
function halfText(bits: number): string {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024]
  const finite = exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15)
  const size = exponent < 31 ? finite : fraction === 0 ? Infinity : NaN
  return String(Number((bits >> 15 ? -size : size).toPrecision(4)))
}

const scalars = new Map<string, Scalar>([
  ['char', [1, (view, at) => String(view.getInt8(at))]],
  ['uchar', [1, (view, at) => String(view.getUint8(at))]],
  ['short', [2, (view, at) => String(view.getInt16(at, true))]],
  ['ushort', [2, (view, at) => String(view.getUint16(at, true))]],
  ['int', [4, (view, at) => String(view.getInt32(at, true))]],
  ['uint', [4, (view, at) => String(view.getUint32(at, true))]],
  ['long', [8, (view, at) => String(view.getBigInt64(at, true))]],
  ['ulong', [8, (view, at) => String(view.getBigUint64(at, true))]],
  ['half', [2, (view, at) => halfText(view.getUint16(at, true))]],
  ['float', [4, (view, at) => floatText(view.getFloat32(at, true))]],
  ['double', [8, (view, at) => String(view.getFloat64(at, true))]],
])

/** A kernel argument as its declared OpenCL C type reads it. Any other type, such as a struct, shows its bytes. */
export function valueText(type: string, bytes: Uint8Array): string {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength)
  if (type.endsWith('*') && bytes.length === 8) {
    const address = view.getBigUint64(0, true)
    return address === 0n ? 'NULL' : `0x${address.toString(16)}`
  }
  const [, name, width = '1'] = /^([a-z]+)(2|3|4|8|16)?$/.exec(type.replace(/^unsigned /, 'u')) ?? []
  const scalar = scalars.get(name)
  const lanes = Number(width)
  // A vector of three takes the room of four.
  if (!scalar || bytes.length !== scalar[0] * (lanes === 3 ? 4 : lanes)) {
    return `bytes ${Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join(' ')}`
  }
  const values = Array.from({ length: lanes }, (_, lane) => scalar[1](view, lane * scalar[0]))
  return lanes === 1 ? values[0] : `(${values.join(', ')})`
}
