import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync, type Stats } from 'node:fs'
import { join } from 'node:path'
import type { RunStatus } from '../../../core/run/model.ts'
import type { RunDraft } from '../../library/store/draft.ts'

/** A folder for the streams of one repetition. Its name says which that would be in the run, and if it warms up. */
export interface Spool {
  readonly path: string
  readonly repetition: number
  readonly warmup: boolean
}

/** How one repetition ended. */
export interface Outcome {
  readonly status: RunStatus
  readonly error?: string
  /** Host time of the whole workload or program. A measured region's own time takes its place. */
  readonly wallNs?: number
}

export function createSpool(workFolder: string, repetition: number, warmup: boolean): Spool {
  const path = join(workFolder, `${warmup ? 'warmup' : 'repetition'}-${repetition}`)
  mkdirSync(path)
  return { path, repetition, warmup }
}

/** The spool of the repetition that the draft lacks. */
export function unstoredSpool({ folder, repetitionCount: repetition }: RunDraft): Spool | undefined {
  const name = readdirSync(folder).find((one) => one === `repetition-${repetition}` || one === `warmup-${repetition}`)
  return name ? { path: join(folder, name), repetition, warmup: name.startsWith('warmup') } : undefined
}

export const filesOf = ({ path }: Spool): Stats[] => readdirSync(path).map((name) => statSync(join(path, name)))

const outcomeFile = (spool: Spool) => join(spool.path, 'outcome.json')

/** So that the repetition ends the same way if another process has to read it. Without it, it counts as interrupted. */
export function saveOutcome(spool: Spool, { status, error, wallNs }: Outcome): void {
  try {
    writeFileSync(outcomeFile(spool), JSON.stringify({ status, error, wallNs }))
  } catch {
    // The disk is full, which storing the repetition will report.
  }
}

export function readOutcome(spool: Spool): Outcome | undefined {
  try {
    return JSON.parse(readFileSync(outcomeFile(spool), 'utf8')) as Outcome
  } catch {
    return undefined
  }
}
