import { InvalidArgumentError, Option } from 'commander'

/** A parser for an option's value. */
export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text)
    throw new InvalidArgumentError(
      `Give a whole number from ${least}${most < Number.MAX_SAFE_INTEGER ? ` to ${most}` : ''}.`,
    )
  }
}

/** Timers cannot count further than 24 days. */
const longestTimeoutS = 2_000_000

export function seconds(text: string): number {
  if (Number(text) > 0 && Number(text) <= longestTimeoutS) return Number(text)
  throw new InvalidArgumentError(`Give a number of seconds above 0 and up to ${longestTimeoutS}.`)
}

function runName(text: string): string {
  if (text.trim() !== '' && text !== 'last') return text
  throw new InvalidArgumentError('Give a name other than "last", which stands for the newest run.')
}

const nsPerUnit: Readonly<Record<string, number>> = { ns: 1, us: 1e3, µs: 1e3, ms: 1e6, s: 1e9 }

function parseRange(text: string): number[] {
  const times = text.split('..').map((part) => {
    const [, amount, unit] = /^(-?\d+(?:\.\d+)?) ?(\D*)$/.exec(part.trim()) ?? []
    return Math.round(Number(amount) * (Number(amount) === 0 ? 1 : nsPerUnit[unit]))
  })
  if (times.length === 2 && times[0] < times[1]) return times
  throw new InvalidArgumentError('Give two times with their units, the earlier first, such as 2ms..3.5ms.')
}

export const jsonOption = (): Option => new Option('--json', 'print one JSON document')
export const nameOption = (): Option => new Option('--name <name>', 'a name for the run').argParser(runName)
export const timeoutOption = (): Option => new Option('--timeout <seconds>', 'stop after this long').argParser(seconds)
export const scopeOption = (): Option =>
  new Option('--scope <scope>', '"run", "loop", a phase or a region (default: the measured region, else the run)')
export const rangeOption = (): Option =>
  new Option('--range <from..to>', 'times as the axis shows them, such as 2ms..3.5ms')
    .argParser(parseRange)
    .conflicts('scope')
/** People count repetitions from 1, as every label does; the index starts at 0. */
export const repetitionIndex = (text: string): number => wholeNumber(1)(text) - 1
export const repetitionOption = (): Option =>
  new Option('--repetition <n>', 'which one, from 1 (default: the one with the median span)').argParser(repetitionIndex)

export const runArgument = ['<run>', 'an id, a name or "last"'] as const

export const maxRepeat = 10_000

export const workloadArgument = [
  '<workload>',
  'a built-in name (see "workloads"), a module, its folder, or a .cl file',
] as const

export const deviceOption = (): Option =>
  new Option('--device <device>', 'a number from "devices", gpu, cpu, or part of a name (default: a GPU)')

export const paramOption = (form: string, help: string): Option =>
  new Option(`--param <${form}>`, `${help}; repeatable`).argParser((text, earlier?: Record<string, string>) => {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? []
    if (!name) throw new InvalidArgumentError(`Write it as ${form}.`)
    return { ...earlier, [name]: value }
  })
