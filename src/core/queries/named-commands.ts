import type { Link } from './details.ts'

/** A title may start a sentence, and `read #1` is neither the end of `thread #1` nor the start of `read #12`. */
function patternOf(title: string): string {
  const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
  const first = `(?:${escaped(title[0])}|${escaped(title[0].toUpperCase())})`
  return `(?<![\\w"])(${first}${escaped(title.slice(1))})(?!\\d)`
}

/** Cuts a finding's text into plain pieces and the places where it names one of these commands by its title. */
export function splitAtCommands(text: string, commands: readonly Link[]): (string | Link)[] {
  if (commands.length === 0) return [text]
  const pieces: (string | Link)[] = []
  let end = 0
  for (const match of text.matchAll(new RegExp(commands.map(({ name }) => patternOf(name)).join('|'), 'g'))) {
    const { command } = commands[match.slice(1).findIndex((group) => group !== undefined)]
    pieces.push(text.slice(end, match.index), { command, name: match[0] })
    end = match.index + match[0].length
  }
  return [...pieces, text.slice(end)]
}
