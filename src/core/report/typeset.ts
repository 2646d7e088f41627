import type { TextTable } from '../queries/text-table.ts'
import { timelinePicture, type Picture } from '../timeline/picture.ts'
import type { TextStyle } from '../timeline/surface.ts'
import { padded } from '../timeline/viewport.ts'
import { diffInk, findingInk, reportPalettes } from './colors.ts'
import type { Report, ReportChart, ReportFinding, ReportList, ReportPatch } from './model.ts'
import { framed, gap, moved, stacked, wrap } from './pictures.ts'
import { plotPicture, sharePicture } from './plots.ts'
import type { Measure } from './svg-surface.ts'
import { noFindings, splitAtRules } from './wording.ts'

// Lays a report out as pictures: one for SVG and PNG, or one a page for PDF.

const palette = reportPalettes.light
const body = { size: 13, color: palette.text }
const quiet = { size: 12, color: palette.muted }
const cellStyle = { size: 12, color: palette.text }
const cellPadding = 14

/** What stays on one page. `resumed` goes above it if it begins one. */
interface Block {
  readonly picture: Picture
  readonly resumed?: Picture
}

/** Every column gets the width that it wants, except the widest, which share what is left and wrap. */
function columnWidths(wanted: readonly number[], width: number): number[] {
  let left = width
  let cap = Infinity
  for (const [taken, want] of wanted.toSorted((a, b) => a - b).entries()) {
    const share = left / (wanted.length - taken)
    if (want > share) cap = Math.min(cap, share)
    left -= Math.min(want, cap)
  }
  return wanted.map((want) => Math.min(want, cap))
}

class Typesetter {
  readonly #width: number
  readonly #measure: Measure

  constructor(width: number, measure: Measure) {
    this.#width = width
    this.#measure = measure
  }

  paragraph(text: string, style: TextStyle, indent = 0): Picture {
    const lines = text ? wrap(splitAtRules(text).join(''), this.#width - indent, style, this.#measure) : []
    const leading = Math.round(style.size * 1.42)
    return {
      width: this.#width,
      height: lines.length * leading,
      draw: (surface) => lines.forEach((line, at) => surface.text(line, indent, at * leading + style.size + 1, style)),
    }
  }

  heading(text: string): Picture {
    return stacked([gap(20), this.paragraph(text, { ...body, size: 15, bold: true }), gap(6)])
  }

  opening({ title, subtitle, verdicts, shares }: Report, notes: readonly string[]): Picture[] {
    return [
      this.paragraph(title, { ...body, size: 20, bold: true }),
      this.paragraph(subtitle, quiet),
      ...verdicts.map((verdict) => stacked([gap(10), this.paragraph(verdict, { ...body, size: 15 })])),
      ...notes.map((note) => stacked([gap(4), this.paragraph(note, quiet)])),
      gap(8),
      ...shares.map((share) => sharePicture(share, this.#width, palette)),
    ]
  }

  chart({ caption, timeline, stretch, originNs }: ReportChart, maxHeight: number): Picture {
    const above = stacked(
      caption
        ? [
            gap(14),
            this.paragraph(caption.name, { ...body, bold: true }),
            this.paragraph(caption.headline, body),
            gap(6),
          ]
        : [gap(4)],
    )
    const options = { width: this.#width, view: padded(stretch, 0.015), originNs, maxHeight: maxHeight - above.height }
    return stacked([above, timelinePicture(timeline(), options)])
  }

  finding(finding: ReportFinding): Picture {
    const color = palette[findingInk(finding)]
    const text = stacked([
      this.paragraph(`${finding.rule} (${finding.facts})`, { ...body, bold: true, color }, 12),
      this.paragraph(finding.message, body, 12),
      this.paragraph(finding.fix === null ? '' : `Fix: ${finding.fix}`, { ...body, color: palette.muted }, 12),
    ])
    const draw: Picture['draw'] = (surface) => {
      surface.rect(0, 1, 3, text.height - 1, color)
      text.draw(surface)
    }
    return stacked([{ ...text, draw }, gap(10)])
  }

  /** The heading stays on one page with the first part. */
  section(title: string, [first, ...rest]: readonly Picture[]): Picture[] {
    return first ? [stacked([this.heading(title), first]), ...rest] : []
  }

  list({ title, numbered, items }: ReportList): Picture[] {
    const item = (words: string, at: number) => {
      const [mark, text] = [this.paragraph(numbered ? `${at + 1}.` : '•', body), this.paragraph(words, body, 22)]
      const draw: Picture['draw'] = (surface) => [mark, text].forEach((part) => part.draw(surface))
      return stacked([{ ...text, draw }, gap(4)])
    }
    return this.section(title, items.map(item))
  }

  patch({ title, lines }: ReportPatch): Picture[] {
    const line = (text: string): Picture => {
      const style = { ...cellStyle, color: palette[diffInk(text)] }
      const [sign, code] = text.startsWith('@') ? ['', text] : [text.slice(0, 1), text.slice(1)]
      const parts = wrap(code, this.#width - 16, style, this.#measure)
      const draw: Picture['draw'] = (surface) => {
        surface.text(sign, 0, 12, style)
        parts.forEach((part, at) => surface.text(part, 16, 12 + at * 16, style))
      }
      return { width: this.#width, height: parts.length * 16, draw }
    }
    return this.section(title, lines.map(line))
  }

  table({ title, columns, rows }: TextTable): Block[] {
    const headStyle = { ...quiet, bold: true }
    const wanted = columns.map(({ title: head }, at) => {
      const cells = rows.map((row) => this.#measure(row[at].slice(0, 200), cellStyle))
      return Math.ceil(Math.max(this.#measure(head, headStyle), ...cells)) + cellPadding
    })
    const widths = columnWidths(wanted, this.#width + cellPadding)
    // Spare room goes between the columns. The eye would lose its row across one or two wide gaps.
    const spare = this.#width + cellPadding - widths.reduce((sum, width) => sum + width)
    const spacing = Math.min(spare / Math.max(columns.length - 1, 1), columns.length > 4 ? Infinity : 48)
    const row = (cells: readonly string[], style: TextStyle, rule: string): Picture => {
      const lines = cells.map((text, at) => wrap(text, widths[at] - cellPadding, style, this.#measure, 6))
      const height = Math.max(...lines.map(({ length }) => length)) * 16 + 7
      const draw: Picture['draw'] = (surface) => {
        let x = 0
        columns.forEach(({ numeric }, at) => {
          const [edge, align] = numeric ? [x + widths[at] - cellPadding, 'right' as const] : [x, 'left' as const]
          lines[at].forEach((line, n) => surface.text(line, edge, 15 + n * 16, { ...style, align }))
          x += widths[at] + spacing
        })
        surface.rect(0, height - 1, this.#width, 0.75, rule)
      }
      return { width: this.#width, height, draw }
    }
    const head = row(
      columns.map((column) => column.title),
      headStyle,
      palette.muted,
    )
    const [first, ...rest] = rows.map((cells) => row(cells, cellStyle, palette.border))
    // One last row alone on a page would be hard to place.
    if (rest.length > 1) rest.push(stacked(rest.splice(-2)))
    return [
      { picture: stacked([this.heading(title), head, first]) },
      ...rest.map((picture) => ({ picture, resumed: head })),
    ]
  }

  plots({ plots }: Report): Picture[] {
    return plots.map((plot) => stacked([this.heading(plot.title), plotPicture(plot, this.#width, palette)]))
  }
}

const figureWidth = 1000
const figureMargin = 24
const tallestChart = 2000
const mostFindingsInFigure = 5

/** The answer and its evidence, for a paper or a slide. */
export function figureOf(report: Report, measure: Measure): Picture {
  const setter = new Typesetter(figureWidth, measure)
  const comparing = report.charts.length > 1
  const hasEstimates = report.shares.some(({ estimated }) => estimated)
  const news = (report.findings ?? []).filter(({ change, severity }) => change === 'new' && severity !== 'note')
  const parts = [
    ...setter.opening(report, comparing || hasEstimates ? report.notes : []),
    ...report.charts.map((chart) => setter.chart(chart, tallestChart)),
    ...report.lists.flatMap((list) => setter.list(list)),
    ...setter.section(
      'New findings',
      news.slice(0, mostFindingsInFigure).map((item) => setter.finding(item)),
    ),
    ...(comparing ? setter.plots(report) : []),
  ]
  return framed(stacked(parts), figureMargin, palette.background)
}

/** A4, in pixels that make the body text 9 points. */
export const page = { width: 860, height: 1216, margin: 50 }

function paginate(blocks: readonly Block[], room: number): Picture[] {
  const pages: Picture[][] = [[]]
  let used = 0
  for (const { picture, resumed = gap(0) } of blocks) {
    if (used > 0 && used + picture.height > room) {
      pages.push([resumed])
      used = resumed.height
    }
    pages.at(-1)!.push(picture)
    used += picture.height
  }
  return pages.map(stacked)
}

/** The whole report. */
export function pagesOf(report: Report, measure: Measure): Picture[] {
  const width = page.width - 2 * page.margin
  const room = page.height - 2 * page.margin - 10
  const setter = new Typesetter(width, measure)
  const opening = setter.opening(report, report.notes)
  const firstRoom = Math.max(room - stacked(opening).height, room / 2)
  const findings = report.findings?.map((item) => setter.finding(item))
  const pictures = [
    ...opening,
    ...report.charts.map((chart) => setter.chart(chart, firstRoom)),
    ...report.lists.flatMap((list) => setter.list(list)),
    ...setter.section('Findings', findings?.length === 0 ? [setter.paragraph(noFindings, body)] : (findings ?? [])),
    ...setter.plots(report),
  ]
  const blocks = [
    ...pictures.map((picture) => ({ picture })),
    ...report.tables.flatMap((table) => setter.table(table)),
    ...report.patches.flatMap((patch) => setter.patch(patch)).map((picture) => ({ picture })),
  ]
  const pages = paginate(blocks, room)
  const [title] = wrap(report.title, width - 200, quiet, measure, 1)
  return pages.map((content, at) => ({
    ...page,
    draw(surface) {
      const inner = moved(surface, page.margin, page.margin)
      content.draw(inner)
      inner.text(title, 0, room + 28, { ...quiet, size: 11 })
      inner.text(`Queuescope · page ${at + 1} of ${pages.length}`, width, room + 28, {
        ...quiet,
        size: 11,
        align: 'right',
      })
    },
  }))
}
