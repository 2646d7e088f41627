import type { Site } from './header.ts'
import { Kind, kindNames, MemoryType, UsmKind } from './model.ts'

// What things are called, given the values of their rows. `name` is the row's string, which may be empty.

const memoryNouns = Object.keys(MemoryType)

/** The name of a replay starts so, and goes on with what it runs. */
export const replayPrefix = 'command buffer: '

/** Such as `kernel "scale" #4` or `read #5`. */
export function commandTitle(kind: number, name: string, id: number): string {
  if (name.startsWith(replayPrefix)) return `command buffer #${id}`
  if (kind === Kind.kernel && name) return `kernel "${name}" #${id}`
  return `${kind === Kind.other ? name || 'command' : kindNames[kind]} #${id}`
}

/** `ownerType` is that of the other memory that owns its bytes, if one does. */
export function memoryTitle(name: string, type: number, flags: number, ownerType: number | null, id: number): string {
  if (type === MemoryType.host) return 'host memory'
  const usm = type === MemoryType.svm && Object.entries(UsmKind).find(([, flag]) => flags & flag)
  if (usm) return name || `${usm[0]} USM ${id}`
  const isPart = type === MemoryType.buffer && ownerType !== null && ownerType !== MemoryType.svm
  return name || `${isPart ? 'sub-buffer' : memoryNouns[type]} ${id}`
}

export const baseName = (path: string): string => path.split(/[/\\]/).at(-1)!

/** Such as `main.c:42`, or null when nothing is known of the place. */
export function siteTitle(site: Site | undefined): string | null {
  if (site?.file) return `${baseName(site.file)}${site.line ? `:${site.line}` : ''}`
  // A C++ function's parameters would swamp the sentence that names it.
  return site?.function?.replace(/(?<=\w|>)\(.*\)( const)?$/, '') ?? null
}
