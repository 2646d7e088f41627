import type { Link } from '../queries/details.ts'
import { splitAtCommands } from '../queries/named-commands.ts'
import type { TextTable } from '../queries/text-table.ts'
import { axisHeight, defaultArrangement, layOut } from '../timeline/layout.ts'
import { isCommand, type Slice, type TimelineInfo, type TimeRange } from '../timeline/model.ts'
import { overviewHeight } from '../timeline/paint/overview.ts'
import { inkTitles } from '../timeline/palette.ts'
import type { Picture } from '../timeline/picture.ts'
import { formatNs, plural } from '../units.ts'
import { diffInk, findingInk } from './colors.ts'
import { pictureWidths, style, themed } from './html-style.ts'
import type { Report, ReportChart, ReportFinding, ReportList, ReportPatch } from './model.ts'
import { plotPicture, sharePicture } from './plots.ts'
import { SvgSurface } from './svg-surface.ts'
import { escapeMarkup, noFindings, splitAtRules, withEntities } from './wording.ts'

/** A chart's data as the page holds it. */
export interface EmbeddedTimeline {
  /** `packTimeline`'s bytes, deflated, in base 64. */
  readonly base64: string
  readonly info: TimelineInfo
  /** How many names were left out. */
  readonly unnamed: number
}

/** What the viewer reads from a chart's `data-chart`. */
export interface ChartSettings {
  readonly stretch: TimeRange
  readonly originNs: number
  readonly overview: boolean
}

/** What the viewer reads from a finding's `data-evidence`. */
export interface Evidence {
  readonly chart: number
  readonly places: readonly Slice[]
}

export interface Viewer {
  readonly script: string
  /** Its SHA-256 in base 64. The page may run no other script. */
  readonly hash: string
}

const tallestChart = 640

const legend = Object.entries(inkTitles)
  .filter(([ink]) => ink !== 'region')
  .map(([ink, title]) => `<span class="key"><i style="background:var(--${ink})"></i>${title}</span>`)

const sentence = (text: string): string =>
  splitAtRules(text)
    .map((part, at) => (at % 2 === 1 ? `<code>${part}</code>` : escapeMarkup(part)))
    .join('')

const paragraph = (className: string, text: string) => `<p class="${className}">${sentence(text)}</p>`

const jsonAttribute = (value: unknown) => withEntities(JSON.stringify(value))

const heading = (text: string) => `<h2>${escapeMarkup(text)}</h2>`

/**
 * A picture that shrank to a phone's width could not be read, so it is drawn at each of `pictureWidths`, and the style
 * sheet shows the one that fits. The reader's font is unknown, so the widths of texts are estimated, on the wide side.
 */
function inline(title: string, pictureAt: (width: number) => Picture): string {
  const drawings = pictureWidths.map(pictureAt).map(({ width, height, draw }) => {
    const surface = new SvgSurface((text, { size }) => text.length * size * 0.58)
    draw(surface)
    return surface.finish(width, height, title, 'inherit')
  })
  return `<div class="picture">${drawings.join('')}</div>`
}

function chart(
  { caption, cropped, stretch, originNs }: ReportChart,
  { base64, info, unnamed }: EmbeddedTimeline,
  first: boolean,
): string {
  const overview = first && !cropped
  const settings: ChartSettings = { stretch, originNs, overview }
  const height =
    Math.min(axisHeight + layOut(info, defaultArrangement).scrollingHeight + 2, tallestChart) +
    (overview ? overviewHeight : 0)
  const summarized = (ns: number) =>
    `To keep this file small, crowded stretches of this timeline are summarized in steps of ${formatNs(ns)}. ` +
    'The figures are exact. Export a range to see every command in it.'
  return [
    '<figure>',
    caption ? `<figcaption><b>${escapeMarkup(caption.name)}</b><br>${sentence(caption.headline)}</figcaption>` : '',
    '<p class="evidence" hidden><span></span><button>Back to the finding</button><button>Show all commands</button></p>',
    `<div class="chart" style="height:${height}px" data-chart="${jsonAttribute(settings)}"></div>`,
    `<script type="application/octet-stream">${base64}</script>`,
    info.summarizedNs ? paragraph('quiet', summarized(info.summarizedNs)) : '',
    unnamed > 0 ? paragraph('quiet', `To keep this file small, ${plural(unnamed, 'name')} were left out.`) : '',
    '</figure>',
  ].join('')
}

/** Commands that the text names become links, and so does the evidence as a whole. */
function finding(item: ReportFinding): string {
  const { rule, facts, message, fix } = item
  const evidence: Evidence = { chart: item.evidence.chart, places: item.evidence.places() }
  const links = item.evidence.links()
  const link = ({ command, name }: Link) => {
    const place = evidence.places.findIndex((one) => isCommand(one) && one.id === command)
    return place < 0 ? escapeMarkup(name) : `<a href="#" data-place="${place}">${escapeMarkup(name)}</a>`
  }
  const linked = (text: string) =>
    splitAtCommands(text, links)
      .map((piece) => (typeof piece === 'string' ? sentence(piece) : link(piece)))
      .join('')
  return [
    `<div class="finding" style="--ink:var(--${findingInk(item)})" data-evidence="${jsonAttribute(evidence)}">`,
    `<p><b><code>${rule}</code></b> <span class="quiet">${escapeMarkup(facts)}</span></p>`,
    `<p>${linked(message)}</p>`,
    fix === null ? '' : `<p><span class="quiet">Fix:</span> ${linked(fix)}</p>`,
    evidence.places.length > 0 ? '<p><button>Show the evidence</button></p>' : '',
    '</div>',
  ].join('')
}

function list({ title, numbered, items }: ReportList): string {
  const tag = numbered ? 'ol' : 'ul'
  return `${heading(title)}<${tag}>${items.map((item) => `<li>${sentence(item)}</li>`).join('')}</${tag}>`
}

function patch({ title, lines }: ReportPatch): string {
  const colored = lines.map((line) => `<span style="color:var(--${diffInk(line)})">${escapeMarkup(line)}</span>`)
  return `${heading(title)}<pre>${colored.join('\n')}</pre>`
}

function table({ title, columns, rows }: TextTable): string {
  const row = (tag: string, cells: readonly string[]) => {
    const open = (at: number) => (columns[at].numeric ? `<${tag} class="number">` : `<${tag}>`)
    return `<tr>${cells.map((text, at) => `${open(at)}${escapeMarkup(text)}</${tag}>`).join('')}</tr>`
  }
  const head = row(
    'th',
    columns.map((column) => column.title),
  )
  return `${heading(title)}<div class="scroll"><table>${head}${rows.map((cells) => row('td', cells)).join('\n')}</table></div>`
}

/** One page that needs no network. `timelines` go with `report.charts`. */
export function htmlOf(report: Report, timelines: readonly EmbeddedTimeline[], viewer: Viewer): string {
  const { shares, findings } = report
  const policy = `default-src 'none'; script-src 'sha256-${viewer.hash}'; style-src 'unsafe-inline'; base-uri 'none'`
  return [
    '<!doctype html><html lang="en"><head><meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="${policy}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<title>${escapeMarkup(report.title)}</title><style>${style}</style></head><body>`,
    `<h1>${escapeMarkup(report.title)}</h1>`,
    paragraph('quiet', report.subtitle),
    ...report.verdicts.map((verdict) => paragraph('verdict', verdict)),
    ...report.notes.map((note) => paragraph('quiet', note)),
    ...shares.map((share) => inline('Parts of the span', (width) => sharePicture(share, width, themed))),
    ...report.charts.map((item, at) => chart(item, timelines[at], at === 0)),
    `<p class="quiet">${legend.join('')}</p>`,
    '<p class="quiet for-mouse">Zoom with Ctrl+wheel, or W and S. Pan with Shift+drag, or A and D. Press F to fit.</p>',
    '<p class="quiet for-touch">Pinch to zoom, drag sideways to pan, and tap a bar to see what it is.</p>',
    '<noscript><p>The timeline needs JavaScript.</p></noscript>',
    ...report.lists.map(list),
    findings ? heading('Findings') : '',
    findings?.length === 0 ? paragraph('', noFindings) : '',
    ...(findings ?? []).map(finding),
    ...report.plots.map(
      (plot) => heading(plot.title) + inline(plot.title, (width) => plotPicture(plot, width, themed)),
    ),
    ...report.tables.map(table),
    ...report.patches.map(patch),
    `<footer class="quiet">Made with Queuescope</footer><script>${viewer.script}</script></body></html>\n`,
  ].join('\n')
}
