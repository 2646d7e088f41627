import { InputError } from '../../../../core/errors.ts'
import { quoted } from '../refusal.ts'
import type { ColumnName } from './columns.ts'
import type { Notation } from './rows.ts'

/** A timestamp: `seconds * 1e9 + ns`, which one double cannot hold. */
export interface SplitNumber {
  seconds: number
  ns: number
}

const largest = 2n ** 64n - 1n

export const roundingAdvice =
  'Import the original file, or have the spreadsheet open the timestamp columns as text before saving it.'

/** In `1,234` or `1.234`, whether the sign groups digits. Undefined where a file with this delimiter could mean either. */
function groupsDigits(sign: string, delimiter: string, mayHaveFraction: boolean): boolean | undefined {
  if (delimiter === ',') return sign === ','
  if (!mayHaveFraction) return undefined
  return sign === (delimiter === ';' ? ',' : '.') ? false : undefined
}

/**
 * The plain digits of a number that a spreadsheet or a data frame has spelt in its own way, times ten to the `scale`.
 * With a scale it may have a fraction, which is rounded.
 */
function digitsOf(column: string, cell: string, delimiter: string, scale: number, everyDigit: boolean): string {
  let text = cell.normalize('NFKC').replace(/^'|^="(.*)"$/, '$1')
  const sign = /^[1-9]\d{0,2}([.,])\d{3}$/.exec(text)?.[1]
  const grouped = sign && groupsDigits(sign, delimiter, scale > 0)
  if (sign && grouped === undefined) {
    throw new InputError(`${column} is ${quoted(cell)}, which may or may not be a decimal. Save it without grouping.`)
  }
  const group = /^[1-9]\d{0,2}([,. '’])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?$/.exec(text)?.[1]
  if (group && grouped !== false) text = text.replaceAll(group, '')

  const [, whole, fraction = '', exponent] = /^(\d+)(?:[.,](\d+))?(?:e([+-]?0*\d\d?))?$/i.exec(text) ?? []
  const shift = Number(exponent ?? 0) + scale
  const isWhole = shift >= 0 && !/[1-9]/.test(fraction.slice(shift)) && grouped !== false
  if (!whole || (scale === 0 && !isWhole)) {
    throw new InputError(
      `${column} is ${quoted(cell)}, which is not a plain ${scale ? '' : 'whole '}number of 0 or more.`,
    )
  }
  const cut = whole.length + shift
  const digits = (whole + fraction).padEnd(cut, '0').slice(0, Math.max(cut, 0)) || '0'
  const wasDouble = scale === 0 && fraction !== '' && !Number.isSafeInteger(Number(digits))
  if (everyDigit && (fraction.length < shift - scale || wasDouble)) {
    throw new InputError(`${column} is ${quoted(cell)}: a spreadsheet has rounded this timestamp. ${roundingAdvice}`)
  }
  return (whole + fraction)[cut] >= '5' ? String(BigInt(digits) + 1n) : digits
}

function splitDigits(text: string, into: SplitNumber): boolean {
  let seconds = 0
  let ns = 0
  const cut = text.length - 9
  for (let i = 0; i < text.length; i++) {
    const digit = text.charCodeAt(i) - 48
    if (digit < 0 || digit > 9) return false
    if (i < cut) seconds = seconds * 10 + digit
    else ns = ns * 10 + digit
  }
  into.seconds = seconds
  into.ns = ns
  return true
}

export function readTimestamp(column: ColumnName, cell: string, notation: Notation, into: SplitNumber): void {
  const scale = notation.scales[column] ?? 0
  if (scale === 0 && cell.length < 20 && splitDigits(cell, into)) return
  const digits = digitsOf(column, cell, notation.delimiter, scale, true)
  if (digits.length > 40 || BigInt(digits) > largest) {
    throw new InputError(`${column} is ${quoted(cell)}, which does not fit in 64 bits.`)
  }
  splitDigits(digits, into)
}

const scratch = { seconds: 0, ns: 0 }

export function readWhole(column: string, cell: string, { delimiter }: Notation): number {
  if (cell !== '' && cell.length < 16 && splitDigits(cell, scratch)) return scratch.seconds * 1e9 + scratch.ns
  const value = Number(digitsOf(column, cell, delimiter, 0, false))
  if (!Number.isSafeInteger(value)) throw new InputError(`${column} is ${quoted(cell)}, which is too large.`)
  return value
}

/** Whether a spreadsheet, which keeps 15 digits and writes zeros for the rest, could have saved this number. */
export function fitsSpreadsheet({ seconds, ns }: SplitNumber): boolean {
  return ns % (seconds >= 1e9 ? 1e4 : seconds >= 1e8 ? 1e3 : 1) === 0
}
