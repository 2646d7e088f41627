import type { ChartSettings } from '../../core/report/html.ts'
import { unpackTimeline } from '../../core/timeline/pack.ts'
import { localSource } from '../../core/timeline/timeline.ts'
import { Viewport } from '../../core/timeline/viewport.ts'
import { Chart } from '../timeline/chart.ts'

// The script of an HTML report: it turns each embedded timeline into the window's own chart.

async function inflate(base64: string): Promise<Uint8Array> {
  const text = atob(base64)
  const bytes = new Uint8Array(text.length)
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at)
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'))
  return new Uint8Array(await new Response(stream).arrayBuffer())
}

const viewport = new Viewport()

async function show(box: HTMLElement): Promise<void> {
  const { stretch, originNs, overview }: ChartSettings = JSON.parse(box.dataset.chart!)
  const timeline = unpackTimeline(await inflate(box.nextElementSibling!.textContent))
  const chart = new Chart(box, { viewport })
  chart.update({ offsetNs: originNs, focus: stretch, overview })
  chart.setData(timeline.info, localSource(timeline))
}

document.querySelectorAll<HTMLElement>('[data-chart]').forEach((box) => {
  show(box).catch((error) => (box.textContent = `This browser cannot show the timeline: ${error}`))
})
