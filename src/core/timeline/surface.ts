export interface Font {
  readonly size: number
  readonly bold?: boolean
}

export interface TextStyle extends Font {
  readonly color: string
  /** Which part of the text lies at x. Left by default. */
  readonly align?: 'left' | 'center' | 'right'
}

export type Point = readonly [x: number, y: number]

export interface Box {
  readonly x: number
  readonly y: number
  readonly width: number
  readonly height: number
}

/** All that the painter needs of a canvas, an SVG file or a PDF page. Units are CSS pixels; colours are `#rrggbb`. */
export interface Surface {
  /** Device pixels per unit. Edges are snapped to them. */
  readonly pixelRatio: number
  rect(x: number, y: number, width: number, height: number, color: string, opacity?: number): void
  line(points: readonly Point[], color: string, width: number): void
  polygon(points: readonly Point[], color: string): void
  /** `y` is the baseline. */
  text(text: string, x: number, y: number, style: TextStyle): void
  measure(text: string, font: Font): number
  /** A chance to be faster: `draw` covers the whole box with thousands of opaque rectangles, and draws nothing else. */
  batch?(box: Box, draw: () => void): void
}
