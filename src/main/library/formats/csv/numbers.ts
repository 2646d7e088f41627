import { InputError } from '../../../../core/errors.ts'
import { quoted } from '../refusal.ts'

/** A timestamp: `seconds * 1e9 + ns`, which one double cannot hold. */
export interface SplitNumber {
  seconds: number
  ns: number
}

const largest = 2n ** 64n - 1n

export const roundingAdvice =
  'Import the original file, or have the spreadsheet open the timestamp columns as text before saving it.'

/** The plain digits of a whole number that a spreadsheet or a data frame has spelt in its own way. */
function digitsOf(column: string, cell: string, everyDigit: boolean): string {
  const text = cell.normalize('NFKC').replace(/^'|^="(.*)"$/, '$1')
  // One point or comma could be a decimal sign, so only two or more count as grouping.
  if (/^\d{1,3}(([,.])\d{3}(\2\d{3})+|([ '’]\d{3})+)$/.test(text)) return text.replace(/\D/g, '')
  const [, whole, fraction = '', exponent] = /^(\d+)(?:[.,](\d+))?(?:e\+?(\d\d?))?$/i.exec(text) ?? []
  const shift = Number(exponent ?? 0)
  if (!whole || /[1-9]/.test(fraction.slice(shift)) || (!exponent && fraction.length === 3)) {
    throw new InputError(`${column} is ${quoted(cell)}, which is not a plain whole number of 0 or more.`)
  }
  const digits = whole + fraction.slice(0, shift).padEnd(shift, '0')
  const wasDouble = fraction !== '' && !Number.isSafeInteger(Number(digits))
  if (everyDigit && (fraction.length < shift || wasDouble)) {
    throw new InputError(`${column} is ${quoted(cell)}: a spreadsheet has rounded this timestamp. ${roundingAdvice}`)
  }
  return digits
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

export function readTimestamp(column: string, cell: string, into: SplitNumber): void {
  if (cell.length < 20 && splitDigits(cell, into)) return
  const digits = digitsOf(column, cell, true)
  if (digits.length > 40 || BigInt(digits) > largest) {
    throw new InputError(`${column} is ${quoted(cell)}, which does not fit in 64 bits.`)
  }
  splitDigits(digits, into)
}

const scratch = { seconds: 0, ns: 0 }

export function readWhole(column: string, cell: string): number {
  if (cell !== '' && cell.length < 16 && splitDigits(cell, scratch)) return scratch.seconds * 1e9 + scratch.ns
  const value = Number(digitsOf(column, cell, false))
  if (!Number.isSafeInteger(value)) throw new InputError(`${column} is ${quoted(cell)}, which is too large.`)
  return value
}

/** Whether a spreadsheet, which keeps 15 digits and writes zeros for the rest, could have saved this number. */
export function fitsSpreadsheet({ seconds, ns }: SplitNumber): boolean {
  return ns % (seconds >= 1e9 ? 1e4 : seconds >= 1e8 ? 1e3 : 1) === 0
}
