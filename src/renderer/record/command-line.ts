import { parse } from 'shell-quote'
import { InputError } from '../../core/errors.ts'

/** Splits as a shell would, but expands nothing, since no shell runs. */
export function argumentsFrom(text: string): string[] {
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
