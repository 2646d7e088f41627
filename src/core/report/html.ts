import type { Finding } from '../run/summary.ts'
import type { TextTable } from '../queries/text-table.ts'
import { axisHeight, defaultArrangement, layOut } from '../timeline/layout.ts'
import type { TimelineInfo, TimeRange } from '../timeline/model.ts'
import { overviewHeight } from '../timeline/paint/overview.ts'
import { inkTitles, type Palette } from '../timeline/palette.ts'
import type { Picture } from '../timeline/picture.ts'
import { formatNs, plural } from '../units.ts'
import { reportPalettes } from './colors.ts'
import type { Report, ReportChart } from './model.ts'
import { plotPicture, sharePicture } from './plots.ts'
import { SvgSurface } from './svg-surface.ts'
import { escapeMarkup, findingFacts, noFindings, splitAtRules } from './wording.ts'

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

export interface Viewer {
  readonly script: string
  /** Its SHA-256 in base 64. The page may run no other script. */
  readonly hash: string
}

const pictureWidth = 1120
const tallestChart = 640

const variables = (palette: Palette) =>
  Object.entries(palette)
    .map(([name, color]) => `--${name}:${color}`)
    .join(';')

const themed = Object.fromEntries(Object.keys(reportPalettes.light).map((name) => [name, `var(--${name})`])) as Palette

const style = `
:root { color-scheme: light dark; ${variables(reportPalettes.light)} }
@media screen and (prefers-color-scheme: dark) { :root { ${variables(reportPalettes.dark)} } }
body { max-width: ${pictureWidth}px; margin: 0 auto; padding: 32px 24px; background: var(--background);
  color: var(--text); font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 24px; line-height: 1.25 }
h2 { margin: 32px 0 8px; font-size: 16px }
p { margin: 4px 0 }
code { font: 0.92em ui-monospace, monospace }
svg { display: block; max-width: 100%; height: auto; margin-top: 8px; overflow: visible }
figure { margin: 12px 0 0 }
figcaption { margin: 20px 0 6px }
.verdict { margin: 14px 0 8px; font-size: 17px }
.quiet { color: var(--muted); font-size: 13px }
.chart { border: 1px solid var(--border); border-radius: 6px; overflow: hidden; resize: vertical }
.finding { margin: 12px 0; padding-left: 12px; border-left: 3px solid var(--ink) }
.finding b { color: var(--ink) }
.scroll { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 4px 28px 4px 0; border-bottom: 1px solid var(--border); text-align: left; vertical-align: top }
th:last-child, td:last-child { padding-right: 0 }
th { color: var(--muted); font-size: 13px; white-space: nowrap }
td:first-child { min-width: 8em }
table:not(:has(th:nth-child(5))) { width: auto; min-width: 50% }
.key { display: inline-block; margin-right: 16px }
.key i { display: inline-block; width: 10px; height: 10px; margin-right: 5px }
.number { text-align: right; white-space: nowrap }
footer { margin-top: 40px }
`

const legend = (
  ['compute', 'transfer', 'toDevice', 'fromDevice', 'withinDevice', 'both', 'enqueue', 'blocked'] as const
).map((ink) => `<span class="key"><i style="background:var(--${ink})"></i>${inkTitles[ink]}</span>`)

const sentence = (text: string): string =>
  splitAtRules(text)
    .map((part, at) => (at % 2 === 1 ? `<code>${part}</code>` : escapeMarkup(part)))
    .join('')

const paragraph = (className: string, text: string) => `<p class="${className}">${sentence(text)}</p>`

const heading = (text: string) => `<h2>${escapeMarkup(text)}</h2>`

/** The reader's font is unknown, so widths are estimated, on the wide side. */
function inline(picture: Picture, title: string): string {
  const surface = new SvgSurface((text, { size }) => text.length * size * 0.58)
  picture.draw(surface)
  return surface.finish(picture.width, picture.height, title, 'inherit')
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
    `<div class="chart" style="height:${height}px" data-chart="${escapeMarkup(JSON.stringify(settings))}"></div>`,
    `<script type="application/octet-stream">${base64}</script>`,
    info.summarizedNs ? paragraph('quiet', summarized(info.summarizedNs)) : '',
    unnamed > 0 ? paragraph('quiet', `To keep this file small, ${plural(unnamed, 'name')} were left out.`) : '',
    '</figure>',
  ].join('')
}

function finding(item: Finding): string {
  return [
    `<div class="finding" style="--ink:var(--${item.severity})">`,
    `<p><b><code>${item.rule}</code></b> <span class="quiet">${findingFacts(item)}</span></p>`,
    `<p>${sentence(item.message)}</p><p><span class="quiet">Fix:</span> ${sentence(item.fix)}</p></div>`,
  ].join('')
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
    ...shares.map((share) => inline(sharePicture(share, shares.length > 1, pictureWidth, themed), 'Parts of the span')),
    ...report.charts.map((item, at) => chart(item, timelines[at], at === 0)),
    `<p class="quiet">${legend.join('')}</p>`,
    '<p class="quiet">Zoom with Ctrl+wheel, or W and S. Pan with Shift+drag, or A and D. Press F to fit.</p>',
    '<noscript><p>The timeline needs JavaScript.</p></noscript>',
    ...report.plots.map((plot) => heading(plot.title) + inline(plotPicture(plot, pictureWidth, themed), plot.title)),
    findings ? heading('Findings') + (findings.map(finding).join('\n') || paragraph('', noFindings)) : '',
    ...report.tables.map(table),
    `<footer class="quiet">Made with Queuescope</footer><script>${viewer.script}</script></body></html>\n`,
  ].join('\n')
}
