import { InputError, messageOf } from '../../../../core/errors.ts'
import { formatCount } from '../../../../core/units.ts'
import { maxRecordLength } from '../limits.ts'
import { countLineEnds, located } from '../refusal.ts'
import type { TraceEvent } from './event.ts'

// JSON.parse does the parsing, a chunk's worth of events at a time. This file only finds where to cut.

/** Calls `visit` at each bracket outside strings, with the depth outside that bracket, until it returns true. */
function scanBrackets(text: string, visit: (at: number, opens: boolean, depth: number) => boolean): void {
  let depth = 0
  let inString = false
  for (let at = 0; at < text.length; at++) {
    const char = text[at]
    if (inString) {
      if (char === '\\') at++
      else if (char === '"') inString = false
    } else if (char === '"') inString = true
    else if (char === '{' || char === '[') {
      if (visit(at, true, depth++)) return
    } else if ((char === '}' || char === ']') && visit(at, false, --depth)) return
  }
}

/** Just after the bracket that opens the list of events; 0 if it has not come yet. */
function startOfEvents(text: string): number {
  let start = 0
  scanBrackets(text, (at, _, depth) => {
    if (text[at] !== '[' || depth > 1) return false
    if (depth === 0 || /"traceEvents"\s*:\s*$/.test(text.slice(Math.max(at - 200, 0), at))) start = at + 1
    return start > 0
  })
  return start
}

/** Where each whole event ends, and where the list closes if it does. */
function exactCuts(text: string): { ends: number[]; close: number } {
  const cuts = { ends: [] as number[], close: -1 }
  scanBrackets(text, (at, opens, depth) => {
    if (depth < 0) cuts.close = at
    else if (!opens && depth === 0) cuts.ends.push(at + 1)
    return depth < 0
  })
  return cuts
}

const betweenObjects = /\}\s*,\s*\{/y

/** Probably the end of an event. If it is not, the text before it cannot parse as a list, so a wrong guess is safe. */
function likelyCut(text: string): number {
  for (let at = text.lastIndexOf('}'); at > 0; at = text.lastIndexOf('}', at - 1)) {
    betweenObjects.lastIndex = at
    if (betweenObjects.test(text)) return at + 1
  }
  return 0
}

/** The length of the blanks and the comma before the next event. */
const gapAt = (text: string, at: number): number => /^\s*,?\s*/.exec(text.slice(at))![0].length

/** Whether `text` could be the beginning of valid JSON. */
function isCutShort(text: string): boolean {
  try {
    JSON.parse(text)
    return true
  } catch (error) {
    const message = messageOf(error)
    return message.startsWith('Unexpected end') || Number(/ at position (\d+)/.exec(message)?.[1]) >= text.length
  }
}

export interface EventSink {
  /** May rewrite the JSON text of some events before it is parsed. */
  readonly prepare?: (json: string) => string
  add(event: TraceEvent): void
}

/** Feeds the events of a bare array, or of an object's `traceEvents`, to a sink as their text arrives. */
export class EventStream {
  readonly #sink: EventSink
  #state: 'before' | 'inside' | 'after' = 'before'
  #bareArray = false
  #pending = ''
  #leftOver = 0
  #line = 1
  #eventCount = 0

  constructor(sink: EventSink) {
    this.#sink = sink
  }

  write(text: string): void {
    this.#pending += text
    // Trying a long unfinished value again only when it has doubled keeps the time linear.
    if (this.#pending.length >= 2 * this.#leftOver) this.#advance()
    if (this.#leftOver > maxRecordLength)
      throw this.#refusal(0, 'This value never ends. Is a quote or bracket missing?')
  }

  /** Returns whether the list was closed. That of a killed program is not, and may end in part of an event. */
  end(): boolean {
    this.#advance(true)
    if (this.#state === 'before') throw new InputError('This JSON file is not a Chrome trace: it has no traceEvents.')
    const rest = this.#pending.slice(gapAt(this.#pending, 0)).replaceAll('\0', '').trimEnd()
    if (this.#state === 'inside' && !isCutShort(rest)) throw this.#refusal(0, 'This event is not valid JSON.')
    return this.#state === 'after'
  }

  #advance(last = false): void {
    if (this.#state === 'before') {
      const start = startOfEvents(this.#pending)
      this.#bareArray = /^\s*\[/.test(this.#pending)
      if (start > 0) this.#state = 'inside'
      this.#drop(start)
    }
    if (this.#state === 'inside' && (last || !this.#takeUpTo(likelyCut(this.#pending)))) this.#takeExactly()
    if (this.#state === 'after') {
      if (this.#bareArray && /[^\s\0]/.test(this.#pending)) throw this.#refusal(0, 'Text follows the end of the trace.')
      this.#drop(this.#pending.length)
    }
    this.#leftOver = this.#pending.length
  }

  #takeExactly(): void {
    const { ends, close } = exactCuts(this.#pending)
    const taken = ends.at(-1) ?? 0
    if (taken > 0 && !this.#takeUpTo(taken)) {
      // One by one, to name the bad one.
      for (const [i, end] of ends.entries()) {
        if (!this.#takeUpTo(end - (ends[i - 1] ?? 0))) throw this.#refusal(0, 'This event is not valid JSON.')
      }
    }
    if (close < 0) return
    if (gapAt(this.#pending, 0) !== close - taken) throw this.#refusal(0, 'This is not a trace event.')
    this.#drop(close - taken + 1)
    this.#state = 'after'
  }

  /** Returns false, and takes nothing, unless the text before `end` is a list of values. */
  #takeUpTo(end: number): boolean {
    if (end === 0) return false
    const json = `[${this.#pending.slice(gapAt(this.#pending, 0), end)}]`
    let events: unknown[]
    try {
      events = JSON.parse(this.#sink.prepare?.(json) ?? json)
    } catch {
      return false
    }
    let index = 0
    try {
      for (; index < events.length; index++) {
        const event = events[index]
        if (typeof event !== 'object' || event === null) throw new InputError('This is not a trace event.')
        this.#sink.add(event)
      }
    } catch (error) {
      throw located(this.#place(exactCuts(this.#pending).ends[index - 1] ?? 0, index), error)
    }
    this.#eventCount += events.length
    this.#drop(end)
    return true
  }

  #drop(length: number): void {
    this.#line += countLineEnds(this.#pending.slice(0, length))
    this.#pending = this.#pending.slice(length)
  }

  #place(at: number, index = 0): string {
    const line = this.#line + countLineEnds(this.#pending.slice(0, at + gapAt(this.#pending, at)))
    return `Line ${line} (event ${formatCount(this.#eventCount + index + 1)})`
  }

  #refusal(at: number, reason: string): InputError {
    return new InputError(`${this.#place(at)}: ${reason}`)
  }
}
