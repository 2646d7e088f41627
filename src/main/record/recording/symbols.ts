// Turns return addresses into functions, files and lines with binutils, which come with the compiler.
import { execFile } from 'node:child_process'
import { stat } from 'node:fs/promises'
import { promisify } from 'node:util'
import which from 'which'
import type { Place } from '../../../core/trace/header.ts'
import { spansInFirstFile } from './line-table.ts'

/** The text of a line table is some forty times its size. */
const largestCheckedLineTable = 4 << 20

async function binutil(name: string, options: readonly string[], input = ''): Promise<string> {
  // No DEBUGINFOD_URLS: a capture never goes to the network.
  const env = { PATH: process.env.PATH, LC_ALL: 'C' }
  const running = promisify(execFile)(name, options, { env, timeout: 30_000, maxBuffer: 1 << 28 })
  running.child.stdin?.on('error', () => {}).end(input)
  return (await running).stdout
}

export const missingBinutilsNote =
  'Calls from compiled code have no source lines, because addr2line or readelf was not found. ' +
  'Install binutils to get them next time.'

export const hasBinutils = (): boolean => ['addr2line', 'readelf'].every((name) => which.sync(name, { nothrow: true }))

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
function parseAddr2line(output: string): Place[][] {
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

async function lookUp(module: string, addresses: readonly Place[]): Promise<Place[][]> {
  // A return address belongs to the instruction after the call, which may be on the next line.
  const input = addresses.map(({ offset }) => `0x${(Number(offset) - 1).toString(16)}\n`).join('')
  const [lines, sections] = await Promise.all([
    binutil('addr2line', ['--addresses', '--functions', '--inlines', '--demangle', `--exe=${module}`], input),
    binutil('readelf', ['--sections', '--wide', module]),
  ])
  const found = parseAddr2line(lines)
  const tableBytes = Number.parseInt(/\.debug_line +\w+ +\w+ +\w+ +(\w+)/.exec(sections)?.[1] ?? '', 16)
  const dump = () => binutil('readelf', ['--debug-dump=rawline', module]).catch(() => '')
  const spans = tableBytes <= largestCheckedLineTable ? spansInFirstFile(await dump()) : []
  return addresses.map((address, index) => {
    const places = found[index] ?? []
    const call = Number(address.offset) - 1
    const span = spans.find(({ begin, end }) => call >= begin && call < end)
    if (span && places[0]?.line) places[0] = { ...places[0], file: span.file }
    // In a stripped file addr2line names the nearest exported function, which is right only if the address is inside it.
    const isSure = places.some(({ line }) => line) || address.function || sections.includes('.symtab')
    return isSure && places.length > 0 ? places.map((place) => ({ ...address, ...place })) : [address]
  })
}

/**
 * For each address, its places from the innermost inlined function outwards. One that has no module stays as it is. So
 * does one whose module has changed since `builtByMs`, where it now means another line.
 */
export async function resolveAddresses(addresses: readonly Place[], builtByMs = Infinity): Promise<Place[][]> {
  const resolved = addresses.map((address) => [address])
  const byModule = Map.groupBy(addresses.keys(), (index) => addresses[index].offset && addresses[index].module)
  for (const [module, indices] of byModule) {
    if (!module) continue
    const own = indices.map((index) => addresses[index])
    // The program may be gone by now, or binutils missing. The module and the offset still say where.
    const found = await stat(module)
      .then(({ mtimeMs }) => (mtimeMs > builtByMs ? [] : lookUp(module, own)))
      .catch(() => [])
    found.forEach((places, at) => (resolved[indices[at]] = places))
  }
  return resolved
}
