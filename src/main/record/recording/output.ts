// What a program or workload prints, as the text that a terminal would have been left showing.
import { stripVTControlCharacters } from 'node:util'

const cutNotice = '[The start of the output was cut.]\n'

/** A line that is drawn again after a carriage return, as a progress bar is, keeps its last state. */
const lastStateOf = (line: string) => line.split('\r').findLast((state) => state !== '') ?? ''

// oxlint-disable-next-line no-control-regex
const unfinishedCode = /\x1b(\[[0-?]*|\][^\x07\x1b\n]*)?$/
// oxlint-disable-next-line no-control-regex
const otherControls = /[\x00-\x08\x0b\x0c\x0e-\x1f]/g

function shown(text: string): string {
  const plain = stripVTControlCharacters(text.replace(unfinishedCode, '')).replace(otherControls, '')
  return plain.split('\n').map(lastStateOf).join('\n')
}

/** The end of an output, in bounded memory. */
export class OutputTail {
  readonly #length: number
  #finishedLines = ''
  /** As it was printed, since a colour code may arrive in two pieces. */
  #lastLine = ''
  #isCut = false

  /** Keeps about `length` characters. */
  constructor(length: number) {
    this.#length = length
  }

  add(text: string): void {
    const lineStart = text.lastIndexOf('\n') + 1
    if (lineStart > 0) {
      this.#finishedLines += shown(this.#lastLine + text.slice(0, lineStart))
      this.#lastLine = ''
    }
    this.#lastLine += text.slice(lineStart)
    // Cutting at twice the length keeps the cost in proportion to the output.
    if (this.#finishedLines.length > 2 * this.#length) this.#finishedLines = this.#endOf(this.#finishedLines)
    if (this.#lastLine.length > 2 * this.#length) this.#shortenLastLine()
  }

  get text(): string {
    const end = this.#endOf(this.#finishedLines + shown(this.#lastLine))
    return this.#isCut ? cutNotice + end : end
  }

  #shortenLastLine(): void {
    const pending = unfinishedCode.exec(this.#lastLine.slice(-100))?.[0] ?? (this.#lastLine.endsWith('\r') ? '\r' : '')
    const line = shown(this.#lastLine)
    if (line.length > this.#length) this.#finishedLines = ''
    this.#lastLine = this.#endOf(line) + pending
  }

  /** From the start of a line, unless that would lose most of it. */
  #endOf(text: string): string {
    if (text.length <= this.#length) return text
    this.#isCut = true
    const end = text.slice(-this.#length)
    const lineStart = end.indexOf('\n') + 1
    return end.slice(lineStart < this.#length / 2 ? lineStart : 0).toWellFormed()
  }
}
