import type { RecordableCall } from '../../opencl/command-buffers.ts'
import { ImageType } from '../../opencl/constants.ts'
import { failure, sizeArray, type Handle } from '../../opencl/driver.ts'
import type * as api from '../api.ts'
import type { CommandOptions, CommandTarget, Enqueuer, MaybeBlocking } from './enqueuer.ts'
import { accessFlagsOf, hostMemoryOf, MemoryObject, requireSameType, usable } from './memory.ts'
import { requireKnown } from './options.ts'
import { triple } from './rectangles.ts'
import type { Session } from './session.ts'
import { elementBytes, oneOf, requireWithin, shown } from './values.ts'

const channelOrders = { 1: 0x10b0, 2: 0x10b2, 4: 0x10b5 }

/** By element type: `cl_channel_type` as kernels read it unchanged, and normalized to 0..1 or -1..1. */
const channelTypes: Readonly<Record<string, readonly [plain: number, normalized?: number]>> = {
  Int8Array: [0x10d7, 0x10d0],
  Int16Array: [0x10d8, 0x10d1],
  Int32Array: [0x10d9],
  Uint8Array: [0x10da, 0x10d2],
  Uint16Array: [0x10db, 0x10d3],
  Uint32Array: [0x10dc],
  Float32Array: [0x10de],
}

const imageTypes = [ImageType.plain1d, ImageType.plain2d, ImageType.plain3d]
const addressingModes = { none: 0x1130, edge: 0x1131, clamp: 0x1132, repeat: 0x1133, mirror: 0x1134 }
const filterModes = { nearest: 0x1140, linear: 0x1141 }

export class Image<A extends api.Elements = api.Elements> extends MemoryObject<A> implements api.Image<A> {
  readonly size: readonly number[]
  readonly channels: 1 | 2 | 4
  readonly normalized: boolean

  constructor(session: Session, name: string, type: api.ElementType<A>, options: api.ImageOptions) {
    requireKnown('cl.image', options)
    const { size, channels = 4, normalized = false, access } = options ?? ({} as api.ImageOptions)
    const extent = triple(size, '"size"', 1)
    const pixelBytes = elementBytes(type) * channels
    const order = oneOf(channelOrders, channels, '"channels"')
    const channelType = oneOf(channelTypes, type.name, "An image's element type")[normalized ? 1 : 0]
    if (channelType === undefined) throw new Error('Only an image of 8-bit or 16-bit elements can be normalized.')
    if (!session.platform.devices.some(({ listing }) => listing.images)) throw new Error('This device has no images.')

    const flags = accessFlagsOf(access)
    const imageType = imageTypes[Math.max(size.length, 1) - 1]
    const format = Uint32Array.of(order, channelType)
    // `cl_image_desc`: the type, three extents, and zeros for the array size, pitches, levels and parent.
    const description = sizeArray([imageType, ...extent, 0, 0, 0, 0, 0])
    const make = (error: Int32Array) =>
      session.driver.clCreateImage(session.context, flags, format, description, null, error)
    const handle = session.create('clCreateImage', [flags, pixelBytes, ...extent, 0, 0, 0, 0, imageType, 0], make)
    super(session, 'image', name, type, handle)
    this.size = [...size]
    this.channels = channels
    this.normalized = normalized
  }
}

export class Sampler implements api.Sampler {
  readonly session: Session
  readonly handle: Handle
  readonly filter: 'nearest' | 'linear'

  constructor(session: Session, options: api.SamplerOptions = {}) {
    requireKnown('cl.sampler', options)
    const { normalizedCoordinates = false, addressing = 'edge', filter = 'nearest' } = options
    const modes = [oneOf(addressingModes, addressing, '"addressing"'), oneOf(filterModes, filter, '"filter"')]
    if (!normalizedCoordinates && (addressing === 'repeat' || addressing === 'mirror')) {
      throw new Error(`The addressing "${addressing}" needs normalizedCoordinates.`)
    }
    const error = new Int32Array(1)
    this.session = session
    this.filter = filter
    this.handle = session.driver.clCreateSampler(session.context, Number(normalizedCoordinates), ...modes, error)
    if (error[0] !== 0) throw failure('clCreateSampler', error[0])
    session.atEnd(() => session.driver.clReleaseSampler(this.handle))
  }
}

function imageOf(session: Session, image: unknown): Image {
  if (!(image instanceof Image)) throw new Error(`An image from cl.image is needed here, not ${shown(image)}.`)
  image.requireUsable(session)
  return image
}

/** A box of pixels within an image. Without a region it reaches to the image's far corner. */
function areaIn(image: Image, from: readonly number[] = [], pixels?: readonly number[]) {
  const [origin, extent] = [triple(from, '"origin"', 0), triple(image.size, '"size"', 1)]
  const region = pixels ? triple(pixels, '"region"', 1) : extent.map((side, axis) => Math.max(side - origin[axis], 1))
  if (extent.some((side, axis) => origin[axis] + region[axis] > side)) {
    const [box, corner, whole] = [region, origin, extent].map((values) => shown(values))
    throw new Error(`The region ${box} from ${corner} does not fit in ${image.label}, whose size is ${whole}.`)
  }
  return { origin, region, length: region[0] * region[1] * region[2] * image.channels }
}

export function transferImage(
  queue: Enqueuer,
  name: 'clEnqueueReadImage' | 'clEnqueueWriteImage',
  target: unknown,
  memory: unknown,
  options: api.ImageArea & MaybeBlocking = {},
) {
  requireKnown('writeImage or readImage', options)
  const [image, host] = [imageOf(queue.session, target), hostMemoryOf(memory)]
  const { origin, region, length } = areaIn(image, options.origin, options.region)
  requireSameType(image, host)
  requireWithin(host, 0, length)
  const place = [origin, region, 0, 0, host.address]
  const values = [image.handle, options.blocking ? 1 : 0, ...place]
  return queue.transferWith(host, name, options, [image.handle, ...place.flat()], values)
}

export function fillImage<Made>(
  queue: CommandTarget<Made>,
  target: unknown,
  color: readonly number[],
  options: CommandOptions<api.ImageArea> = {},
): Made {
  requireKnown('fillImage', options)
  const image = imageOf(queue.session, target)
  if (!Array.isArray(color) || color.length !== image.channels) {
    throw new Error(`fillImage takes a list with a number for each channel of ${image.label}, not ${shown(color)}.`)
  }
  const { origin, region } = areaIn(image, options.origin, options.region)
  // The driver takes four values as a kernel would write them.
  const values = image.normalized || image.type === Float32Array ? new Float32Array(4) : new Int32Array(4)
  values.set(color)
  const words = [image.handle, ...origin, ...region]
  return queue.enqueue('clEnqueueFillImage', options, words, [image.handle, values, origin, region])
}

/** Between two images, or an image and a buffer that holds its pixels without gaps. */
export function copyImage<Made>(
  queue: CommandTarget<Made>,
  source: unknown,
  target: unknown,
  options: CommandOptions<api.ImageCopy> = {},
): Made {
  const { session } = queue
  requireKnown('copyImage', options)
  const { sourceOrigin, targetOrigin, region: pixels, bufferOffset = 0 } = options
  const enqueue = (name: RecordableCall, values: (number | number[])[]) =>
    queue.enqueue(name, options, values.flat(), values)
  if (source instanceof Image && target instanceof Image) {
    const [from, to] = [imageOf(session, source), imageOf(session, target)]
    const { origin, region } = areaIn(from, sourceOrigin, pixels)
    return enqueue('clEnqueueCopyImage', [
      from.handle,
      to.handle,
      origin,
      areaIn(to, targetOrigin, region).origin,
      region,
    ])
  }
  const toBuffer = source instanceof Image
  const [image, buffer] = [imageOf(session, toBuffer ? source : target), usable(session, toBuffer ? target : source)]
  const { origin, region, length } = areaIn(image, toBuffer ? sourceOrigin : targetOrigin, pixels)
  requireSameType(image, buffer)
  requireWithin(buffer, bufferOffset, length)
  const offset = bufferOffset * buffer.elementBytes
  return toBuffer
    ? enqueue('clEnqueueCopyImageToBuffer', [image.handle, buffer.handle, origin, region, offset])
    : enqueue('clEnqueueCopyBufferToImage', [buffer.handle, image.handle, offset, origin, region])
}
