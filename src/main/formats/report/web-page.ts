import { hash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { deflateSync } from 'node:zlib'
import { htmlOf, type EmbeddedTimeline, type Viewer } from '../../../core/report/html.ts'
import type { Report } from '../../../core/report/model.ts'
import { packTimeline, unpackTimeline } from '../../../core/timeline/pack.ts'
import type { Timeline } from '../../../core/timeline/timeline.ts'
import { entryPath } from '../../paths.ts'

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

function embed(timeline: Timeline, maxBytes: number): EmbeddedTimeline {
  for (let room = maxBytes * usualCompression; ;) {
    const packed = packTimeline(timeline, room)
    const deflated = deflateSync(packed, { level: 3 })
    // A pack that overflows its room has no detail left to drop.
    if (deflated.length <= maxBytes || packed.length > room) {
      return { base64: deflated.toString('base64'), info: unpackTimeline(packed).info }
    }
    room = (0.9 * packed.length * maxBytes) / deflated.length
  }
}

export async function webPageOf(report: Report): Promise<string> {
  const timelines = report.charts.map(({ timeline }) => embed(timeline(), timelineBytes / report.charts.length))
  return htmlOf(report, timelines, await loadViewer())
}
