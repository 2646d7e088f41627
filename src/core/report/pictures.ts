import type { Picture } from '../timeline/picture.ts'
import type { Font, Point, Surface } from '../timeline/surface.ts'
import type { Measure } from './svg-surface.ts'
import { plainLine } from '../text.ts'

/** A surface whose origin is at (dx, dy) of another. */
export function moved(surface: Surface, dx: number, dy: number): Surface {
  const shift = (points: readonly Point[]) => points.map(([x, y]): Point => [x + dx, y + dy])
  return {
    pixelRatio: surface.pixelRatio,
    rect: (x, y, width, height, color, opacity) => surface.rect(x + dx, y + dy, width, height, color, opacity),
    line: (points, color, width) => surface.line(shift(points), color, width),
    polygon: (points, color) => surface.polygon(shift(points), color),
    text: (text, x, y, style) => surface.text(plainLine(text), x + dx, y + dy, style),
    measure: (text, font) => surface.measure(plainLine(text), font),
  }
}

export const gap = (height: number): Picture => ({ width: 0, height, draw() {} })

/** One above the other. */
export function stacked(pictures: readonly Picture[]): Picture {
  return {
    width: pictures.reduce((widest, { width }) => Math.max(widest, width), 0),
    height: pictures.reduce((sum, { height }) => sum + height, 0),
    draw(surface) {
      let y = 0
      for (const picture of pictures) {
        picture.draw(moved(surface, 0, y))
        y += picture.height
      }
    },
  }
}

export function framed(picture: Picture, margin: number, background: string): Picture {
  const [width, height] = [picture.width + 2 * margin, picture.height + 2 * margin]
  return {
    width,
    height,
    draw(surface) {
      surface.rect(0, 0, width, height, background)
      picture.draw(moved(surface, margin, margin))
    },
  }
}

/** Lines no wider than `width`. A word that is wider is broken; text past `maxLines` ends in an ellipsis. */
export function wrap(text: string, width: number, font: Font, measure: Measure, maxLines = 12): string[] {
  const fits = (line: string) => measure(line.trimEnd(), font) <= width
  const lines = ['']
  for (const word of plainLine(text).split(/(?<= |\w-)/)) {
    for (const piece of fits(word) ? [word] : word) {
      if (lines.at(-1) === '' || fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece
      else if (lines.length < maxLines) lines.push(piece)
      else return [...lines.slice(0, -1), `${[...lines.at(-1)!.trimEnd()].slice(0, -2).join('')}…`]
    }
  }
  return lines.map((line) => line.trimEnd())
}
