import type { Site, TraceHeader } from './header.ts'

const keyOf = ({ file, line, module, offset }: Site) => (file ? `${line} ${file}` : `${offset} ${module}`)

/** A site is a whole call stack, so many can name one place. For each site, this gives the first that names the same. */
export function placeIds({ sites }: Pick<TraceHeader, 'sites'>): Int32Array {
  const firsts = new Map<string, number>()
  return Int32Array.from(sites, (site, index) => {
    if (!site.file && !site.offset) return index
    if (!firsts.has(keyOf(site))) firsts.set(keyOf(site), index)
    return firsts.get(keyOf(site))!
  })
}
