import { ContextSurface } from '../../core/timeline/context-surface.ts'
import type { Box } from '../../core/timeline/surface.ts'

const pixelOfColor = new Map<string, number>()

/** As `ImageData` holds it on a little-endian machine. */
function pixelOf(color: string): number {
  let pixel = pixelOfColor.get(color)
  if (pixel === undefined) {
    const rgb = Number.parseInt(color.slice(1), 16)
    pixelOfColor.set(color, (pixel = 0xff000000 | ((rgb & 0xff) << 16) | (rgb & 0xff00) | (rgb >> 16)))
  }
  return pixel
}

/**
 * A canvas whose rectangles land on whole device pixels. A batch writes them straight into an image, since tens of
 * thousands of `fillRect` calls do not fit in a frame when there is no GPU.
 */
export class ScreenSurface extends ContextSurface {
  readonly #context: CanvasRenderingContext2D
  #image = new ImageData(1, 1)
  #pixels = new Int32Array(1)
  #batching = false
  #left = 0
  #top = 0
  #height = 0
  #color = ''
  #pixel = 0

  /** Sizes the canvas, which clears it. */
  constructor(canvas: HTMLCanvasElement, width: number, height: number) {
    const ratio = devicePixelRatio
    canvas.width = Math.max(Math.round(width * ratio), 1)
    canvas.height = Math.max(Math.round(height * ratio), 1)
    Object.assign(canvas.style, { width: `${canvas.width / ratio}px`, height: `${canvas.height / ratio}px` })
    const context = canvas.getContext('2d', { alpha: false })!
    context.scale(ratio, ratio)
    super(context, getComputedStyle(canvas).fontFamily, ratio)
    this.#context = context
  }

  override rect(x: number, y: number, width: number, height: number, color: string, opacity?: number): void {
    const ratio = this.pixelRatio
    const left = Math.round(x * ratio)
    const top = Math.round(y * ratio)
    const right = Math.round((x + width) * ratio)
    const bottom = Math.round((y + height) * ratio)
    if (this.#batching) this.#fill(left - this.#left, top - this.#top, right - this.#left, bottom - this.#top, color)
    else super.rect(left / ratio, top / ratio, (right - left) / ratio, (bottom - top) / ratio, color, opacity)
  }

  batch(box: Box, draw: () => void): void {
    const ratio = this.pixelRatio
    this.#left = Math.round(box.x * ratio)
    this.#top = Math.round(box.y * ratio)
    this.#height = Math.round((box.y + box.height) * ratio) - this.#top
    const width = Math.round((box.x + box.width) * ratio) - this.#left
    if (this.#image.width !== width || this.#image.height < this.#height) {
      this.#image = new ImageData(width, this.#height)
      this.#pixels = new Int32Array(this.#image.data.buffer)
    }
    this.#batching = true
    try {
      draw()
    } finally {
      this.#batching = false
    }
    this.#context.putImageData(this.#image, this.#left, this.#top, 0, 0, width, this.#height)
  }

  #fill(left: number, top: number, right: number, bottom: number, color: string): void {
    if (color !== this.#color) this.#pixel = pixelOf((this.#color = color))
    const pixels = this.#pixels
    const pixel = this.#pixel
    const stride = this.#image.width
    const first = Math.max(left, 0)
    const width = Math.min(right, stride) - first
    const end = Math.min(bottom, this.#height) * stride
    let row = Math.max(top, 0) * stride + first
    if (width > 48) for (; row < end; row += stride) pixels.fill(pixel, row, row + width)
    else for (const last = row + width; row < last; row++) for (let at = row; at < end; at += stride) pixels[at] = pixel
  }
}
