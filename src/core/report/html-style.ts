import type { Palette } from '../timeline/palette.ts'
import { reportPalettes } from './colors.ts'

/** From a phone's to the page's full width. */
export const pictureWidths = [340, 480, 620, 840, 1120]

/** A picture may shrink to this part of its width before the next narrower one takes its place. */
const leastScale = 0.9

const variables = (palette: Palette) =>
  Object.entries(palette)
    .map(([name, color]) => `--${name}:${color}`)
    .join(';')

/** Colours that follow the reader's theme. */
export const themed = Object.fromEntries(
  Object.keys(reportPalettes.light).map((name) => [name, `var(--${name})`]),
) as Palette

const pictureChoices = pictureWidths.slice(1).map(
  (width, narrower) => `@container (min-width: ${width * leastScale}px) {
  svg:nth-child(${narrower + 1}) { display: none } svg:nth-child(${narrower + 2}) { display: block } }`,
)

export const style = `
:root { color-scheme: light dark; --margin: 24px; ${variables(reportPalettes.light)} }
@media screen and (prefers-color-scheme: dark) { :root { ${variables(reportPalettes.dark)} } }
body { max-width: ${pictureWidths.at(-1)}px; margin: 0 auto; padding: 32px var(--margin); background: var(--background);
  color: var(--text); font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; text-size-adjust: 100% }
h1 { margin: 0; font-size: 24px; line-height: 1.25 }
h2 { margin: 32px 0 8px; font-size: 16px }
p, li { margin: 4px 0 }
ol, ul { margin: 0; padding-left: 24px }
code, pre { font: 0.92em/1.5 ui-monospace, monospace }
code { white-space: nowrap }
pre { margin: 0; padding: 8px 12px; border: 1px solid var(--border); border-radius: 6px; overflow-x: auto }
a { color: var(--accent) }
button { padding: 0; border: 0; background: none; color: var(--accent); font: inherit; cursor: pointer;
  text-decoration: underline }
.picture { container-type: inline-size; margin-top: 8px }
svg { display: none; width: 100%; height: auto; overflow: visible }
svg:first-child { display: block }
${pictureChoices.join('\n')}
figure { margin: 12px 0 0; scroll-margin: 12px }
figcaption { margin: 20px 0 6px }
.verdict { margin: 14px 0 8px; font-size: 17px }
.quiet { color: var(--muted); font-size: 13px }
.chart { border: 1px solid var(--border); border-radius: 6px; overflow: hidden; resize: vertical }
.evidence:not([hidden]) { display: flex; flex-wrap: wrap; gap: 4px 20px; margin: 8px 0 }
.evidence span { flex: auto; font-weight: 600 }
.finding { margin: 12px 0; padding-left: 12px; border-left: 3px solid var(--ink) }
.finding b { color: var(--ink) }
.scroll { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 4px var(--margin) 4px 0; border-bottom: 1px solid var(--border); text-align: left; vertical-align: top }
th:last-child, td:last-child { padding-right: 0 }
th { color: var(--muted); font-size: 13px; white-space: nowrap }
td { max-width: 40em; overflow-wrap: break-word }
td:first-child:not(.number) { min-width: 8em }
table:not(:has(th:nth-child(5))) { width: auto; min-width: 50% }
.key { display: inline-block; margin-right: 16px }
.key i { display: inline-block; width: 10px; height: 10px; margin-right: 5px }
.number { text-align: right; white-space: nowrap }
.for-touch { display: none }
footer { margin-top: 40px }
@media (pointer: coarse) {
  .for-touch { display: block }
  .for-mouse { display: none }
  button { padding: 6px 0 }
}
@media (max-width: 600px) {
  :root { --margin: 14px }
  .chart { margin: 0 calc(-1 * var(--margin)); border-width: 1px 0; border-radius: 0; resize: none }
  table:not(:has(th:nth-child(5))) { min-width: 100% }
  table:has(th:nth-child(5)) { width: max-content; min-width: 100% }
  td { max-width: 16em }
}
`
