import type { Font, Point, Surface, TextStyle } from '../timeline/surface.ts'
import { escapeMarkup } from './wording.ts'

export type Measure = Surface['measure']

const anchors = { left: '', center: ' text-anchor="middle"', right: ' text-anchor="end"' }

const short = (value: number) => Math.round(value * 100) / 100

const pointList = (points: readonly Point[]) => points.map(([x, y]) => `${short(x)},${short(y)}`).join(' ')

/** Writes plain shapes and live text, which a drawing program can edit. */
export class SvgSurface implements Surface {
  readonly pixelRatio = 2
  readonly #measure: Measure
  readonly #elements: string[] = []
  /** Rectangles of one paint that follow each other become one path, so that no seam shows between neighbours. */
  #paint = ''
  #outlines = ''

  constructor(measure: Measure) {
    this.#measure = measure
  }

  rect(x: number, y: number, width: number, height: number, color: string, opacity = 1): void {
    if (!(width > 0 && height > 0)) return
    const paint = `fill="${color}"${opacity < 1 ? ` fill-opacity="${short(opacity)}"` : ''}`
    if (paint !== this.#paint) this.#add('')
    this.#paint = paint
    this.#outlines += `M${short(x)} ${short(y)}h${short(width)}v${short(height)}h${-short(width)}z`
  }

  line(points: readonly Point[], color: string, width: number): void {
    this.#add(`<polyline points="${pointList(points)}" fill="none" stroke="${color}" stroke-width="${width}"/>`)
  }

  polygon(points: readonly Point[], color: string): void {
    this.#add(`<polygon points="${pointList(points)}" fill="${color}"/>`)
  }

  text(text: string, x: number, y: number, { size, bold, color, align = 'left' }: TextStyle): void {
    const style = `font-size="${size}"${bold ? ' font-weight="bold"' : ''} fill="${color}"${anchors[align]}`
    this.#add(`<text x="${short(x)}" y="${short(y)}" ${style}>${escapeMarkup(text)}</text>`)
  }

  measure(text: string, font: Font): number {
    return this.#measure(text, font)
  }

  /** The `svg` element of all that was drawn. */
  finish(width: number, height: number, title: string, fontFamily: string): string {
    this.#add('')
    const size = `width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"`
    return [
      `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="${fontFamily}" role="img">`,
      `<title>${escapeMarkup(title)}</title>`,
      ...this.#elements,
      '</svg>\n',
    ].join('\n')
  }

  #add(element: string): void {
    if (this.#outlines) this.#elements.push(`<path d="${this.#outlines}" ${this.#paint}/>`)
    if (element) this.#elements.push(element)
    this.#outlines = ''
  }
}
