import type { ChartSettings, Evidence } from '../../core/report/html.ts'
import { unpackTimeline } from '../../core/timeline/pack.ts'
import { localSource } from '../../core/timeline/timeline.ts'
import { Viewport } from '../../core/timeline/viewport.ts'
import { Chart } from '../timeline/chart.ts'
import { hideEvidence, showEvidence } from './evidence.ts'

// The script of an HTML report: it turns each embedded timeline into the window's own chart, and leads from
// each finding to its evidence there.

async function inflate(base64: string): Promise<Uint8Array> {
  const text = atob(base64)
  const bytes = new Uint8Array(text.length)
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at)
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'))
  return new Uint8Array(await new Response(stream).arrayBuffer())
}

const viewport = new Viewport()

async function show(box: HTMLElement) {
  const { stretch, originNs, overview }: ChartSettings = JSON.parse(box.dataset.chart!)
  const timeline = unpackTimeline(await inflate(box.nextElementSibling!.textContent))
  const chart = new Chart(box, { viewport })
  chart.update({ offsetNs: originNs, focus: stretch, overview })
  chart.setData(timeline.info, localSource(timeline))
  return { chart, timeline, figure: box.closest('figure')! }
}

const charts = Array.from(document.querySelectorAll<HTMLElement>('[data-chart]'), (box) =>
  show(box).catch((error) => void (box.textContent = `This browser cannot show the timeline: ${error}`)),
)

let leaveEvidence = () => {}

/** `link` is in a finding. The line above the chart leads back to it. */
async function followLink(link: HTMLElement): Promise<void> {
  const finding = link.closest<HTMLElement>('.finding')!
  const { chart: index, places }: Evidence = JSON.parse(finding.dataset.evidence!)
  const shown = await charts[index]
  if (!shown) return
  const { chart, timeline, figure } = shown
  const line = figure.querySelector<HTMLElement>('.evidence')!
  const [back, showAll] = line.querySelectorAll('button')
  leaveEvidence()
  leaveEvidence = showAll.onclick = () => {
    line.hidden = true
    hideEvidence(chart, timeline)
  }
  back.onclick = () => {
    finding.scrollIntoView({ block: 'center' })
    link.focus({ preventScroll: true })
  }
  line.firstElementChild!.textContent = `The evidence of ${finding.querySelector('code')!.textContent}`
  line.hidden = false
  showEvidence(chart, timeline, places, places[Number(link.dataset.place)])
  figure.scrollIntoView()
  chart.element.focus({ preventScroll: true })
}

for (const link of document.querySelectorAll<HTMLElement>('.finding :is(a, button)')) {
  link.onclick = (event) => {
    event.preventDefault()
    void followLink(link)
  }
}
