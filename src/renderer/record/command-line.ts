import { parse } from 'shell-quote'
import { InputError } from '../../core/errors.ts'

const escapedOrQuoted = /\\.|'[^']*'|"(?:[^"\\]|\\.)*"/gs

/** Splits as a shell would, but expands nothing, since no shell runs. */
export function argumentsFrom(text: string): string[] {
  // The parser would drop these without a word.
  const [open] = /['"\\]/.exec(text.replace(escapedOrQuoted, '')) ?? []
  if (open === '\\') throw new InputError('Nothing follows the last \\. For the sign itself, write \\\\.')
  if (open) throw new InputError(`The quote ${open} is not closed. For the sign itself, write \\${open}.`)
  return parse(text, (variable) => `$${variable}`).map((word) => {
    if (typeof word === 'string') return word
    if ('pattern' in word) return word.pattern
    const sign = 'op' in word ? word.op : '#'
    throw new InputError(`No shell runs these arguments, so put ${sign} in quotes, or capture a script that uses it.`)
  })
}

export function environmentFrom(text: string): Record<string, string> {
  const lines = text.split('\n').filter((line) => line.trim())
  return Object.fromEntries(
    lines.map((line) => {
      const [, name, value] = /^\s*([^\s=]+)=(.*)$/.exec(line) ?? []
      if (name === undefined) throw new InputError(`Write NAME=value, not "${line}".`)
      return [name, value]
    }),
  )
}
