import type { Site, TraceHeader } from '../../trace/header.ts'
import { siteTitle } from '../../trace/titles.ts'

function titleOf(site: Site): string | null {
  const title = siteTitle(site)
  return title ?? (site.module && site.offset ? `${site.module.split('/').at(-1)}+${site.offset}` : null)
}

/** Numbers the places from which calls were made, as their reader tells them apart. Number 0 is "not recorded". */
export class Lines {
  readonly #ofSite: Uint32Array
  readonly #sites: (Site | null)[] = [null]

  constructor({ sites }: TraceHeader) {
    const numbers = new Map<string, number>()
    this.#ofSite = Uint32Array.from(sites, (site) => {
      const title = titleOf(site)
      if (title === null) return 0
      if (!numbers.has(title)) numbers.set(title, this.#sites.push(site) - 1)
      return numbers.get(title)!
    })
  }

  get count(): number {
    return this.#sites.length
  }

  of(site: number): number {
    return site < 0 ? 0 : this.#ofSite[site]
  }

  /** Such as `main.c:42`. */
  title(line: number): string | null {
    return line === 0 ? null : titleOf(this.#sites[line]!)
  }

  /** Such as `clCreateBuffer (main.c:42)`. */
  call(api: string, line: number): string {
    return line === 0 ? api : `${api} (${this.title(line)})`
  }

  describe(line: number): { name: string; function: string | null } {
    const site = this.#sites[line]
    return { name: this.title(line) ?? 'line not recorded', function: (site?.file && site.function) || null }
  }
}
