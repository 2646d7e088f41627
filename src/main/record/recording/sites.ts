// Turns return addresses into functions, files and lines with binutils, which come with the compiler.
import { execFile } from 'node:child_process'
import { stat } from 'node:fs/promises'
import { promisify } from 'node:util'
import type { Site } from '../../../core/trace/model.ts'

interface Frame {
  readonly function?: string
  readonly file?: string
  readonly line?: number
}

/** Calls that the C++ bindings make are the business of whoever called them. */
const bindingHeader = /\bCL\/(opencl|cl2?)\.hpp$/

async function binutil(name: string, options: readonly string[], input = ''): Promise<string> {
  // No DEBUGINFOD_URLS: a capture never goes to the network.
  const env = { PATH: process.env.PATH, LC_ALL: 'C' }
  const running = promisify(execFile)(name, options, { env, timeout: 30_000, maxBuffer: 1 << 28 })
  running.child.stdin?.on('error', () => {}).end(input)
  return (await running).stdout
}

/** A C++ name without its return type, template arguments and parameters, which can run to a page. */
export function briefName(demangled: string): string {
  let name = demangled.replaceAll('(anonymous namespace)::', '')
  const innermost = /(?<!operator[<>]?)(<[^<>()]*>|\([^<>()]*\))( const)?/g
  for (let before; before !== name;) [before, name] = [name, name.replace(innermost, '')]
  return name
    .replace(/\[.*?\]$/, '')
    .trim()
    .replace(/^.*? (?=\S*(operator .*)?$)/, '')
}

/** For each address, its frames from the innermost inlined function outwards. */
function parseAddr2line(output: string): Frame[][] {
  return output
    .split(/^0x[0-9a-f]+\n/m)
    .slice(1)
    .map((block) =>
      Array.from(block.matchAll(/(.*)\n(.*):(\d+|\?)(?: \(discriminator \d+\))?\n/g), ([, name, file, line]) => ({
        ...(name === '??' ? {} : { function: briefName(name) }),
        ...(Number(line) > 0 ? { file, line: Number(line) } : {}),
      })),
    )
}

async function resolveModule(module: string, sites: readonly Site[]): Promise<Site[]> {
  // A return address belongs to the instruction after the call, which may be on the next line.
  const addresses = sites.map((site) => `0x${(Number(site.offset) - 1).toString(16)}\n`).join('')
  const [lines, sections] = await Promise.all([
    binutil('addr2line', ['--addresses', '--functions', '--inlines', '--demangle', `--exe=${module}`], addresses),
    binutil('readelf', ['--sections', '--wide', module]),
  ])
  const frames = parseAddr2line(lines)
  return sites.map((site, index) => {
    const frame = frames[index]?.find(({ file }) => !bindingHeader.test(file ?? '')) ?? frames[index]?.at(-1)
    // In a stripped file addr2line names the nearest exported function, which is right only if the site is inside it.
    return frame?.line || site.function || sections.includes('.symtab') ? { ...site, ...frame } : site
  })
}

/**
 * The same sites in the same order, with whatever their modules' symbols add. A module that has changed since
 * `builtByMs` adds nothing, since its addresses now mean other lines.
 */
export async function resolveSites(sites: readonly Site[], builtByMs = Infinity): Promise<Site[]> {
  const resolved = [...sites]
  const byModule = Map.groupBy(sites.keys(), (index) => (sites[index].offset ? sites[index].module : undefined))
  for (const [module, indices] of byModule) {
    if (!module) continue
    const unresolved = indices.map((index) => sites[index])
    // The program may be gone by now, or binutils missing. The module and the offset still say where.
    const found = await stat(module)
      .then(({ mtimeMs }) => (mtimeMs > builtByMs ? unresolved : resolveModule(module, unresolved)))
      .catch(() => unresolved)
    indices.forEach((index, at) => (resolved[index] = found[at]))
  }
  return resolved
}
