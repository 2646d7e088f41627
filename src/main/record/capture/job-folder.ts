// What `capture --into` left in a folder: which recordings make up the job, and how the job ended.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { InputError } from '../../../core/errors.ts'
import { timingModes, type RunStatus } from '../../../core/run/model.ts'
import { rankList } from '../../../core/trace/ranks.ts'
import type { Outcome } from '../recording/recording.ts'
import { readOutcome } from '../recording/spool.ts'
import { streamExtension } from '../stream/format.ts'
import { manifestFile, manifestVersion } from './into.ts'

const seconds = z.number().positive().optional()

const manifestSchema = z.object({
  version: z.literal(manifestVersion),
  name: z.string(),
  origin: z.object({
    type: z.literal('capture'),
    command: z.array(z.string()).min(1),
    cwd: z.string(),
    environment: z.object({}),
    repeat: z.literal(1),
    timing: z.enum(timingModes).optional(),
    delayS: seconds,
    durationS: seconds,
  }),
  host: z.string(),
  rank: z.int().min(0).optional(),
  rankCount: z.int().min(2).optional(),
  launch: z.string(),
  startedAt: z.iso.datetime(),
})

/** A failure makes the launcher stop the other ranks, so the job takes the first of these that a rank has. */
const statuses = ['crashed', 'failed', 'timed-out', 'interrupted', 'cancelled', 'complete'] satisfies RunStatus[]

const outcomeSchema = z
  .object({ status: z.enum(statuses), error: z.string().optional(), wallNs: z.number().min(0).optional() })
  .catch({ status: 'interrupted', error: 'The end was not seen: the program was killed, or is still running.' })

export interface RankRecording extends z.infer<typeof manifestSchema> {
  readonly path: string
  readonly outcome: Outcome
  readonly usedOpenCl: boolean
}

function readRecording(path: string): RankRecording {
  const text = readFileSync(join(path, manifestFile), 'utf8')
  let manifest
  try {
    manifest = manifestSchema.parse(JSON.parse(text))
  } catch {
    throw new InputError(`${join(path, manifestFile)} is damaged, or from a newer version of Queuescope.`)
  }
  const outcome = outcomeSchema.parse(readOutcome({ path, repetition: 0, warmup: false }))
  return { ...manifest, path, outcome, usedOpenCl: readdirSync(path).some((name) => name.endsWith(streamExtension)) }
}

/** Those of the newest launch, by rank. A rank that starts the same command again belongs to another launch. */
export function readJobFolder(folder: string): { recordings: RankRecording[]; leftOut: number } {
  const all = [folder, ...readdirSync(folder).map((name) => join(folder, name))]
    .filter((path) => existsSync(join(path, manifestFile)))
    .map(readRecording)
    .sort((a, b) => Date.parse(b.startedAt) - Date.parse(a.startedAt))
  if (all.length === 0) throw new InputError(`The folder ${folder} holds no recording of "queuescope capture --into".`)
  const [newest] = all
  const chosen = new Map<string, RankRecording>()
  for (const one of all) {
    if (one.launch !== newest.launch || one.rankCount !== newest.rankCount) continue
    const key = JSON.stringify([one.rank ?? one.path, one.origin.command])
    if (chosen.has(key)) break
    chosen.set(key, one)
  }
  const recordings = [...chosen.values()].reverse().sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0))
  return { recordings, leftOut: all.length - recordings.length }
}

/** Names the ranks that were cut short, with the reason for each group of them. */
export function outcomeOfJob(recordings: readonly RankRecording[]): Outcome {
  const severity = ({ outcome }: RankRecording) => statuses.indexOf(outcome.status as never)
  const cutShort = recordings.filter(({ outcome }) => outcome.status !== 'complete')
  cutShort.sort((a, b) => severity(a) - severity(b))
  const wallNs = recordings.reduce((most, { outcome }) => Math.max(most, outcome.wallNs ?? 0), 0) || undefined
  const byReason = Map.groupBy(cutShort, ({ outcome }) => outcome.error || 'The program was told to stop.')
  const sentences = [...byReason].map(([reason, alike]) => {
    const ranks = alike.flatMap(({ rank }) => rank ?? [])
    const who = ranks.length > 0 ? rankList(ranks) : `on ${[...new Set(alike.map(({ host }) => host))].join(', ')}`
    return `Cut short, ${who}: ${reason[0].toLowerCase()}${reason.slice(1)}`
  })
  return { status: cutShort[0]?.outcome.status ?? 'complete', error: sentences.join(' ') || undefined, wallNs }
}
