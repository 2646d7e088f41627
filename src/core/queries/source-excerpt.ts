import type { RunDetails } from '../run/model.ts'
import type { Frame, Site } from '../trace/header.ts'
import { baseName } from '../trace/titles.ts'

export interface Excerpt {
  readonly file: string
  /** Line numbers count from 1. */
  readonly firstLine: number
  readonly markedLine: number
  readonly lines: readonly string[]
}

type Sources = RunDetails['sources']

const maxLines = 80
const maxLineLength = 400
const linesAroundCall = 2

function excerpt(file: string, text: string, firstLine: number, lastLine: number, markedLine: number): Excerpt {
  const lines = text.split(/\r?\n/).slice(firstLine - 1, Math.min(lastLine, firstLine + maxLines - 1))
  return { file, firstLine, markedLine, lines: lines.map((line) => line.slice(0, maxLineLength)) }
}

/** What a frame keeps of its file. */
export function linesAround(fileLines: readonly string[], line: number): Frame['source'] {
  if (line > fileLines.length) return undefined
  const firstLine = Math.max(1, line - linesAroundCall)
  const lines = fileLines.slice(firstLine - 1, line + linesAroundCall)
  return { firstLine, lines: lines.map((text) => text.slice(0, maxLineLength)) }
}

export const frameSource = ({ file, line, source }: Frame): Excerpt | null =>
  file && line && source ? { file, markedLine: line, ...source } : null

/** From a workload's sources, which its run holds whole. */
export function callSource(sources: Sources, { file, line }: Site): Excerpt | null {
  const named = Object.entries(sources ?? {}).filter(([name]) => file && baseName(name) === baseName(file))
  if (!line || named.length !== 1) return null
  const found = excerpt(...named[0], Math.max(1, line - linesAroundCall), line + linesAroundCall, line)
  return found.lines.length > line - found.firstLine ? found : null
}

/** The definition of the kernel of this name. */
export function kernelSource(sources: Sources, name: string): Excerpt | null {
  for (const [file, text] of Object.entries(sources ?? {})) {
    if (!text.includes(name)) continue
    const code = text.replace(/\/\/.*|\/\*[^]*?(?:\*\/|$)/g, (comment) => comment.replace(/[^\n]/g, ' '))
    const heads = [...code.matchAll(/\b(?:__)?kernel\b[^;{}]{0,300}?\bvoid\s[^;{}]{0,2000}\{/g)]
    const head = heads.find(([words]) => [...words.matchAll(/\b(\w+)\s*\(/g)].some(([, word]) => word === name))
    if (!head) continue
    let end = head.index + head[0].length
    for (let depth = 1; depth > 0 && end < code.length; end++)
      depth += Number(code[end] === '{') - Number(code[end] === '}')
    const lineAt = (index: number) => code.slice(0, index).split('\n').length
    return excerpt(file, text, lineAt(head.index), lineAt(end), lineAt(head.index))
  }
  return null
}
