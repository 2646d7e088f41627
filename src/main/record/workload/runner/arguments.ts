import { AddressSpace } from '../../opencl/constants.ts'
import { addressOf } from '../../opencl/driver.ts'
import type { KernelParameter } from '../../opencl/programs.ts'
import type { Argument, Elements, ElementType } from '../api.ts'
import { DeviceBuffer } from './memory.ts'
import { isElements } from './values.ts'
import { Image, Sampler } from './images.ts'
import { Svm } from './svm.ts'
import { plural } from '../../../../core/units.ts'

/** The most that any device takes as a kernel's arguments is a few kilobytes. */
const scratch = new ArrayBuffer(1 << 16)

/** The argument just encoded. A `size` with no `address` is local memory. */
export const encoded = { size: 0, address: 0, bytes: new Uint8Array(scratch), halves: new Uint32Array(scratch) }
const scratchAddress = addressOf(encoded.bytes)

export interface Encoder {
  /** What the parameter takes, for an error message. */
  readonly wanted: string
  /** Fills `encoded`, or returns false. */
  readonly encode: (value: Argument) => boolean
}

function done(size: number, address = scratchAddress): true {
  encoded.size = size
  encoded.address = address
  return true
}

function encodeBytes(value: Argument): boolean {
  if (!isElements(value) || value.byteLength > scratch.byteLength) return false
  encoded.bytes.set(new Uint8Array(value.buffer, value.byteOffset, value.byteLength))
  return done(value.byteLength)
}

function encodeLocal(value: Argument): boolean {
  return typeof value === 'object' && value !== null && 'localBytes' in value && done(value.localBytes, 0)
}

function encodeHandle(handle: number): true {
  encoded.halves[0] = handle
  encoded.halves[1] = handle / 2 ** 32
  return done(8)
}

function encodeBuffer(value: Argument): boolean {
  if (value instanceof DeviceBuffer) return encodeHandle(value.handle)
  return value === null ? encodeHandle(0) : value instanceof Svm && encodeHandle(value.address)
}

function imageEncoder(dimensions: number): Encoder {
  return {
    wanted: `an image of ${plural(dimensions, 'dimension')}`,
    encode: (value) => value instanceof Image && value.size.length === dimensions && encodeHandle(value.handle),
  }
}

const encodeSampler = (value: Argument) => value instanceof Sampler && encodeHandle(value.handle)

const isFloat = (type: ElementType) => type === Float32Array || type === Float64Array

/** Bytes may stand for anything, and signs do not matter. */
function bufferEncoder(pointee: ElementType | undefined): Encoder {
  if (!pointee || pointee.BYTES_PER_ELEMENT === 1) return { wanted: 'a buffer', encode: encodeBuffer }
  const suits = ({ type }: DeviceBuffer | Svm) =>
    type === pointee ||
    type.BYTES_PER_ELEMENT === 1 ||
    (type.BYTES_PER_ELEMENT === pointee.BYTES_PER_ELEMENT && !isFloat(type) && !isFloat(pointee))
  return {
    wanted: `a buffer of ${pointee.name}`,
    encode: (value) => encodeBuffer(value) && (value === null || suits(value as DeviceBuffer)),
  }
}

/** Stores one number in a lane, and says whether it is still the same number there. */
function laneStore(type: ElementType): (lane: number, value: unknown) => boolean {
  const view = new (type as unknown as new (buffer: ArrayBuffer) => Elements)(scratch)
  if (isFloat(type)) return (lane, value) => typeof value === 'number' && ((view[lane] = value), true)
  const convert = type.BYTES_PER_ELEMENT === 8 ? BigInt : Number
  return (lane, value) => {
    if (typeof value !== 'bigint' && !Number.isSafeInteger(value)) return false
    const converted = convert(value as number)
    view[lane] = converted
    return view[lane] === converted
  }
}

function valueEncoder(name: string, type: ElementType, lanes: number): Encoder {
  const store = laneStore(type)
  // A vector of three takes the room of four.
  const size = type.BYTES_PER_ELEMENT * (lanes === 3 ? 4 : lanes)
  const number = isFloat(type) ? 'number' : 'whole number'
  const range = isFloat(type) ? '' : ` in the range of ${name}`
  if (lanes === 1) {
    const encode = (value: Argument) =>
      store(0, value) ? done(size) : value instanceof type && value.length === 1 && encodeBytes(value)
    return { wanted: `a ${number}${range}`, encode }
  }
  return {
    wanted: `a list of ${lanes} ${number}s${range}`,
    encode(value) {
      const list = value as readonly unknown[]
      if (!(Array.isArray(value) || isElements(value)) || list.length !== lanes) return false
      encoded.bytes.fill(0, 0, size)
      return list.every((each, lane) => store(lane, each)) && done(size)
    },
  }
}

export function encoderFor({ type, space, elementType: scalar, lanes }: KernelParameter): Encoder {
  if (space === AddressSpace.local) return { wanted: 'cl.local(type, length)', encode: encodeLocal }
  if (/^image[123]d_t$/.test(type)) return imageEncoder(Number(type[5]))
  if (type === 'sampler_t') return { wanted: 'cl.sampler()', encode: encodeSampler }
  if (/^(image\dd\w*|queue)_t$/.test(type)) {
    return { wanted: 'an object that workloads cannot make (capture a program instead)', encode: () => false }
  }
  if (space === AddressSpace.global || space === AddressSpace.constant) return bufferEncoder(scalar)
  if (scalar) return valueEncoder(type.replace(/\d+$/, ''), scalar, lanes)
  const bytes = 'a typed array with its bytes, such as Float32Array.of(1.5)'
  if (space === AddressSpace.private) return { wanted: bytes, encode: encodeBytes }
  return {
    wanted: `a buffer, cl.local or ${bytes}, since the driver does not tell its type`,
    encode: (value) =>
      encodeBuffer(value) ||
      (value instanceof Image && encodeHandle(value.handle)) ||
      encodeSampler(value) ||
      encodeLocal(value) ||
      encodeBytes(value),
  }
}
