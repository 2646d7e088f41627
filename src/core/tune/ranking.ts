import { minRepetitions, ratioOf, verdictOf } from '../compare/interval.ts'
import { formatNs, plural } from '../units.ts'
import { formatParameters } from '../workload/parameters.ts'
import type { Measured, Setting, SettingStatus, Tuning } from './model.ts'
import { medianTime } from '../run/median.ts'

const statusTitles: Readonly<Record<SettingStatus, string>> = {
  ok: 'ok',
  failed: 'failed',
  wrong: 'wrong result',
  race: 'races',
  unchecked: 'not checked for races',
  unfinished: 'not measured',
}

/** The word that a table shows beside a setting. */
export const standingOf = ({ rank, status }: Setting): string =>
  rank === null ? statusTitles[status] : rank === 'slower' || rank === 'undecided' ? '' : rank.replace('-', ' ')

/** Those that can win, fastest first, and then the rest. */
export const bestFirst = (settings: readonly Setting[]): Setting[] =>
  settings.toSorted(
    (a, b) =>
      Number(a.status !== 'ok') - Number(b.status !== 'ok') ||
      (a.spanNs ?? Number.MAX_VALUE) - (b.spanNs ?? Number.MAX_VALUE),
  )

function summaryOf(settings: readonly Setting[], best: Setting | null, serial: Setting | undefined): string {
  const count = (test: (setting: Setting) => boolean) => settings.filter(test).length
  const unfinished = count(({ status }) => status === 'unfinished')
  const unchecked = count(({ status }) => status === 'unchecked')
  const barred = count(({ status }) => status !== 'ok') - unfinished - unchecked
  const asides = [
    barred > 0 && `${plural(barred, 'setting')} failed, raced or gave a wrong result, and cannot win.`,
    unchecked > 0 && `${plural(unchecked, 'setting')} could not be fully checked for races, and cannot win.`,
    unfinished > 0 && `${plural(unfinished, 'setting')} ${unfinished === 1 ? 'was' : 'were'} not measured.`,
  ]
  if (!best) return ['No setting can be recommended.', ...asides].filter(Boolean).join(' ')

  const close = count(({ rank }) => rank === 'within-noise')
  const gain =
    serial?.rank === 'slower'
      ? `, ${(serial.spanNs! / best.spanNs!).toFixed(2)} times as fast as the best serial one`
      : ''
  const tooFew = settings.some(({ rank, spansNs }) => rank && spansNs.length < minRepetitions)
  const noise = tooFew
    ? `With fewer than ${minRepetitions} repetitions each, differences cannot be told from noise.`
    : close > 0
      ? `${plural(close, 'other')} ${close === 1 ? 'is' : 'are'} within its noise.`
      : count(({ rank }) => rank === 'slower') > 0 && 'The others are measurably slower.'
  const lead = `The fastest setting is ${formatParameters(best.params)}, at ${formatNs(best.spanNs!)}${gain}.`
  return [lead, noise, ...asides].filter(Boolean).join(' ')
}

/** Picks the best of the settings that ran rightly, and those that cannot be told from it. */
export function rankSettings(
  measured: readonly Measured[],
): Pick<Tuning, 'settings' | 'best' | 'speedupOverSerial' | 'summary'> {
  const timed = measured.map((each): Setting => ({
    ...each,
    spanNs: each.spansNs.length > 0 ? medianTime(each.spansNs) : null,
    rank: null,
  }))
  const [fastest] = bestFirst(timed)
  const rankOf = (setting: Setting): Setting['rank'] => {
    if (setting.status !== 'ok') return null
    if (setting === fastest) return 'best'
    if (Math.min(fastest.spansNs.length, setting.spansNs.length) < minRepetitions) return 'undecided'
    return verdictOf(ratioOf(fastest.spansNs, setting.spansNs)) === 'slower' ? 'slower' : 'within-noise'
  }
  const settings = timed.map((setting) => ({ ...setting, rank: rankOf(setting) }))
  const best = settings.find(({ rank }) => rank === 'best') ?? null
  const serial = bestFirst(settings).find((setting) => setting.rank && setting.serial)
  const speedupOverSerial = best && serial ? serial.spanNs! / best.spanNs! : null
  return { settings, best, speedupOverSerial, summary: summaryOf(settings, best, serial) }
}
