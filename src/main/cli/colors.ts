// oxlint-disable-next-line no-restricted-imports
import picocolors from 'picocolors'
import { destination } from './destination.ts'

/** Picocolors' own choice looks only at standard output, and colours files too on Windows and in CI. */
function wantsColor(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env
  return !NO_COLOR && (Boolean(FORCE_COLOR) || (destination().isTTY && TERM !== 'dumb'))
}

const painted = picocolors.createColors(true)
const names = ['bold', 'dim', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan'] as const

export const colors = Object.fromEntries(
  names.map((name) => [name, (text: string) => (wantsColor() ? painted[name](text) : text)]),
) as Record<(typeof names)[number], (text: string) => string>
