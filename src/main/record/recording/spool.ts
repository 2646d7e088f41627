import { mkdirSync, readdirSync } from 'node:fs'
import { join } from 'node:path'

/** A folder for the streams of one repetition. Its name says which that would be in the run, and if it warms up. */
export interface Spool {
  readonly path: string
  readonly repetition: number
  readonly warmup: boolean
}

export function createSpool(workFolder: string, repetition: number, warmup: boolean): Spool {
  const path = join(workFolder, `${warmup ? 'warmup' : 'repetition'}-${repetition}`)
  mkdirSync(path)
  return { path, repetition, warmup }
}

export function spoolsIn(workFolder: string): Spool[] {
  return readdirSync(workFolder).flatMap((name) => {
    const [, kind, repetition] = /^(warmup|repetition)-(\d+)$/.exec(name) ?? []
    return kind ? [{ path: join(workFolder, name), repetition: Number(repetition), warmup: kind === 'warmup' }] : []
  })
}
