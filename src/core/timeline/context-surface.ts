import type { Font, Point, Surface, TextStyle } from './surface.ts'

/** The part of Canvas 2D that a surface uses, which browsers and Skia share. */
export interface Context2D {
  fillStyle: unknown
  strokeStyle: unknown
  globalAlpha: number
  lineWidth: number
  lineJoin: string
  font: string
  textAlign: string
  fillRect(x: number, y: number, width: number, height: number): void
  fillText(text: string, x: number, y: number): void
  measureText(text: string): { width: number }
  beginPath(): void
  moveTo(x: number, y: number): void
  lineTo(x: number, y: number): void
  stroke(): void
  fill(): void
}

const widthsKept = 4096

/** The context must already be scaled by `pixelRatio`. Make a new surface whenever the context is reset. */
export class ContextSurface implements Surface {
  readonly pixelRatio: number
  readonly #context: Context2D
  readonly #fontFamily: string
  readonly #widths = new Map<string, number>()
  // Setting either of these makes the context parse it, even when it has not changed.
  #fill = ''
  #font = ''

  constructor(context: Context2D, fontFamily: string, pixelRatio: number) {
    this.#context = context
    this.#fontFamily = fontFamily
    this.pixelRatio = pixelRatio
  }

  rect(x: number, y: number, width: number, height: number, color: string, opacity = 1): void {
    const context = this.#filling(color)
    if (opacity < 1) context.globalAlpha = opacity
    context.fillRect(x, y, width, height)
    if (opacity < 1) context.globalAlpha = 1
  }

  line(points: readonly Point[], color: string, width: number): void {
    Object.assign(this.#context, { strokeStyle: color, lineWidth: width, lineJoin: 'round' })
    this.#trace(points)
    this.#context.stroke()
  }

  polygon(points: readonly Point[], color: string): void {
    this.#trace(points)
    this.#filling(color).fill()
  }

  text(text: string, x: number, y: number, style: TextStyle): void {
    this.#useFont(style)
    this.#context.textAlign = style.align ?? 'left'
    this.#filling(style.color).fillText(text, x, y)
  }

  measure(text: string, font: Font): number {
    const key = `${font.size}${font.bold ? 'b' : ' '}${text}`
    let width = this.#widths.get(key)
    if (width === undefined) {
      if (this.#widths.size === widthsKept) this.#widths.clear()
      this.#useFont(font)
      this.#widths.set(key, (width = this.#context.measureText(text).width))
    }
    return width
  }

  #filling(color: string): Context2D {
    if (color !== this.#fill) this.#context.fillStyle = this.#fill = color
    return this.#context
  }

  #useFont({ size, bold }: Font): void {
    const font = `${bold ? 600 : 400} ${size}px ${this.#fontFamily}`
    if (font !== this.#font) this.#context.font = this.#font = font
  }

  #trace([first, ...rest]: readonly Point[]): void {
    this.#context.beginPath()
    this.#context.moveTo(...first)
    for (const point of rest) this.#context.lineTo(...point)
  }
}
