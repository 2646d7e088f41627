import type { RunListing } from './model.ts'

export const tuningOf = ({ origin }: RunListing): string | undefined =>
  origin.type === 'workload' ? origin.tuning?.id : undefined

/** A row of the list: one run, or a tuning with its runs. */
export interface Entry {
  /** A run's id, or a tuning's. */
  readonly id: number | string
  readonly runs: readonly RunListing[]
}

/** A tuning stands where its newest run does, and its runs follow it while it is open. */
export function entriesOf(runs: readonly RunListing[], isOpen: (tuning: string) => boolean): Entry[] {
  return [...Map.groupBy(runs, (run) => tuningOf(run) ?? run.id)].flatMap(([id, held]) => [
    { id, runs: held },
    ...(typeof id === 'string' && isOpen(id) ? held.map((run) => ({ id: run.id, runs: [run] })) : []),
  ])
}

export const tuningTitle = ({ name }: RunListing): string => `Tuning of ${name.replace(/ \S+=.*$/s, '')}`
