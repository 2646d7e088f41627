import { hash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { deflateSync } from 'node:zlib'
import { htmlOf, type EmbeddedTimeline, type Viewer } from '../../../../core/report/html.ts'
import type { Report } from '../../../../core/report/model.ts'
import { packTimeline, unpackTimeline } from '../../../../core/timeline/pack.ts'
import { Timeline } from '../../../../core/timeline/timeline.ts'
import { entryPath } from '../../../paths.ts'

/** For all the timelines of a page. Base 64 adds a third, which leaves room for the rest under 10 MB. */
const timelineBytes = 6_500_000
const usualCompression = 3

async function loadViewer(): Promise<Viewer> {
  // A computed address keeps the bundler out of the built package.
  const bundler = import.meta.url.replace(/web-page\.ts$/, 'bundle-viewer.ts')
  const code: string = import.meta.url.endsWith('.ts')
    ? await (await import(/* @vite-ignore */ bundler)).bundleViewer()
    : await readFile(entryPath('report-viewer'), 'utf8')
  const script = code.replace(/<(?=\/script|!--)/gi, '\\x3C').replaceAll('\r', '')
  return { script, hash: hash('sha256', script, 'base64') }
}

/** Summarizing drops no names, and a trace may have a million different ones. */
function fewerNames({ info, labels, index }: Timeline, maxBytes: number): { timeline: Timeline; unnamed: number } {
  let bytes = 0
  const kept = labels.filter((label) => (bytes += Buffer.byteLength(label)) <= maxBytes)
  const names = labels.map((_, at) => kept[at] ?? '')
  return { timeline: new Timeline(info, names, index), unnamed: labels.length - kept.length }
}

function embed(whole: Timeline, maxBytes: number): EmbeddedTimeline {
  const { timeline, unnamed } = fewerNames(whole, maxBytes / 2)
  for (let room = maxBytes * usualCompression; ;) {
    const packed = packTimeline(timeline, room)
    const deflated = deflateSync(packed, { level: 3 })
    // A pack that overflows its room has no detail left to drop.
    if (deflated.length <= maxBytes || packed.length > room) {
      return { base64: deflated.toString('base64'), info: unpackTimeline(packed).info, unnamed }
    }
    room = (0.9 * packed.length * maxBytes) / deflated.length
  }
}

export async function webPageOf(report: Report): Promise<string> {
  const timelines = report.charts.map(({ timeline }) => embed(timeline(), timelineBytes / report.charts.length))
  return htmlOf(report, timelines, await loadViewer())
}
