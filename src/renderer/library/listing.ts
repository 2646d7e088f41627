import { useMemo } from 'react'
import { create } from 'zustand'
import type { RunListing, RunStatus, RunVerdict } from '../../core/run/model.ts'
import { formatParameters, type ParameterValues } from '../../core/workload/parameters.ts'
import { useLibrary } from '../state/library.ts'
import { hasEveryWord } from '../words.ts'
import { tuningOf } from '../../core/run/entries.ts'

export interface Mark {
  readonly text: string
  readonly tone: 'good' | 'warning' | 'error' | 'note' | 'plain'
}

export const verdictMarks: Record<RunVerdict, Mark> = {
  overlapped: { text: 'Overlapped', tone: 'good' },
  partial: { text: 'Partial', tone: 'note' },
  serial: { text: 'Serial', tone: 'warning' },
  'not-applicable': { text: 'No overlap to judge', tone: 'plain' },
  mixed: { text: 'Differs by device', tone: 'note' },
  unknown: { text: 'Unknown', tone: 'plain' },
}

const notJudged: Mark = { text: 'Not judged yet', tone: 'plain' }

export const statusMarks: Record<Exclude<RunStatus, 'complete'>, Mark> = {
  recording: { text: 'Recording', tone: 'note' },
  unread: { text: 'Not read yet', tone: 'warning' },
  failed: { text: 'Failed', tone: 'error' },
  crashed: { text: 'Crashed', tone: 'error' },
  'timed-out': { text: 'Timed out', tone: 'error' },
  cancelled: { text: 'Stopped', tone: 'plain' },
  interrupted: { text: 'Interrupted', tone: 'error' },
}

/** A run in a word: how it ended, or else its verdict. */
export const markOf = ({ status, verdict }: RunListing): Mark =>
  status !== 'complete' ? statusMarks[status] : verdict ? verdictMarks[verdict] : notJudged

const parametersOf = ({ origin }: RunListing): ParameterValues => (origin.type === 'workload' ? origin.params : {})

/** About so many letters fit in a row of the list. */
const longestTitle = 24

const argumentsOf = ({ origin }: RunListing) => (origin.type === 'capture' ? origin.command.slice(1) : [])

/** By id, each run's name and the parameters or arguments in which the runs of that name differ. */
function titlesOf(runs: readonly RunListing[]): Map<number, string> {
  const titles = new Map<number, string>()
  for (const [name, namesakes] of Map.groupBy(runs, (run) => run.name)) {
    const byParameter = Map.groupBy(
      namesakes.flatMap((run) => Object.entries(parametersOf(run))),
      ([key]) => key,
    )
    const varying = new Set(
      byParameter.keys().filter((key) => new Set(byParameter.get(key)!.map(([, value]) => value)).size > 1),
    )
    const commands = namesakes.filter(({ origin }) => origin.type === 'capture').map(argumentsOf)
    const varyingPlaces = new Set(
      commands.flatMap((words) =>
        [...words.keys(), ...commands[0].keys()].filter((place) => words[place] !== commands[0][place]),
      ),
    )
    for (const run of namesakes) {
      const own = Object.entries(parametersOf(run)).filter(([key]) => varying.has(key))
      const words = argumentsOf(run).filter((_, place) => varyingPlaces.has(place))
      const titleWith = (parameters: string[]) => [name, ...parameters, ...words].join(' ')
      const named = ([key, value]: (typeof own)[number]) => formatParameters({ [key]: value })
      const full = titleWith(own.map(named))
      // A word such as `two-queues` says enough without its parameter's name.
      const short = titleWith(own.map((entry) => (typeof entry[1] === 'string' && entry[1]) || named(entry)))
      titles.set(run.id, full.length > longestTitle ? short : full)
    }
  }
  return titles
}

export function useRunTitles(): ReadonlyMap<number, string> {
  const runs = useLibrary((library) => library.runs)
  return useMemo(() => titlesOf(runs), [runs])
}

/** Names a run as the list does, such as `#6 pipeline serial`. */
export function useTitleWithId(): (run: Pick<RunListing, 'id' | 'name'>) => string {
  const titles = useRunTitles()
  return ({ id, name }) => `#${id} ${titles.get(id) ?? name}`
}

export const useRunSearch = create(() => ({ typed: '' }))

export function runsMatching(runs: readonly RunListing[], typed: string): readonly RunListing[] {
  if (!typed.trim()) return runs
  return runs.filter((run) =>
    hasEveryWord(
      [
        `#${run.id}`,
        run.name,
        formatParameters(parametersOf(run)),
        ...argumentsOf(run),
        tuningOf(run) && 'tuning',
        run.notes,
        markOf(run).text,
        ...run.deviceNames,
      ].join(' '),
      typed,
    ),
  )
}

const timeOfDay = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' })
const dayOfYear = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' })

export function shortDate(iso: string): string {
  const date = new Date(iso)
  return (date.toDateString() === new Date().toDateString() ? timeOfDay : dayOfYear).format(date)
}

/** The run before this one, else the one after it. */
export function neighbourOf(runs: readonly RunListing[], id: number): RunListing | undefined {
  return runs.find((run) => run.id < id) ?? runs.findLast((run) => run.id > id)
}
