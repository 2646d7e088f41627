import { createRequire } from 'node:module'
import { GlobalFonts, PDFDocument, createCanvas } from '@napi-rs/canvas'
import type { Report } from '../../../../core/report/model.ts'
import { SvgSurface, type Measure } from '../../../../core/report/svg-surface.ts'
import { figureOf, page, pagesOf } from '../../../../core/report/typeset.ts'
import { ContextSurface } from '../../../../core/timeline/context-surface.ts'
import { plainLine } from '../../../../core/text.ts'

// Arimo travels with the package, since a server may have no fonts. Arial and Helvetica have the same widths, so an
// SVG file keeps its layout on a machine without it.
const fontFamily = 'Arimo, Arial, Helvetica, sans-serif'

for (const [face, weight] of [
  ['400Regular', '400'],
  ['700Bold', '700'],
]) {
  const path = createRequire(import.meta.url).resolve(`@expo-google-fonts/arimo/${face}/Arimo_${face}.ttf`)
  GlobalFonts.registerFromPath(path, 'Arimo', { weight })
}

const ruler = new ContextSurface(createCanvas(1, 1).getContext('2d'), fontFamily, 1)
const measure: Measure = (text, font) => ruler.measure(text, font)

/** 300 dots an inch across a page. */
const pngScale = 2
const a4Points = { width: 595.28, height: 841.89 }

export function svgOf(report: Report): string {
  const { width, height, draw } = figureOf(report, measure)
  const surface = new SvgSurface(measure)
  draw(surface)
  return surface.finish(width, height, report.title, fontFamily)
}

export function pngOf(report: Report): Promise<Uint8Array> {
  const { width, height, draw } = figureOf(report, measure)
  const canvas = createCanvas(width * pngScale, height * pngScale)
  const context = canvas.getContext('2d')
  context.scale(pngScale, pngScale)
  draw(new ContextSurface(context, fontFamily, pngScale))
  return canvas.encode('png')
}

export function pdfOf(report: Report): Uint8Array {
  const pdf = new PDFDocument({ title: plainLine(report.title), creator: 'Queuescope' })
  for (const { draw } of pagesOf(report, measure)) {
    const context = pdf.beginPage(a4Points.width, a4Points.height)
    context.scale(a4Points.width / page.width, a4Points.width / page.width)
    draw(new ContextSurface(context, fontFamily, 2))
    pdf.endPage()
  }
  return pdf.close()
}
