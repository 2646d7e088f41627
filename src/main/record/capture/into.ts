// `capture --into`: one rank's recording in a folder of its own, made with no library and no lock.
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { hostname } from 'node:os'
import { join, resolve } from 'node:path'
import { captureName } from '../../../core/run/capture-name.ts'
import { messageOf, InputError } from '../../../core/errors.ts'
import type { CaptureOrigin } from '../../../core/run/model.ts'
import type { Inheritance } from '../../inheritance.ts'
import { saveOutcome } from '../recording/spool.ts'
import { createControl } from '../stream/control.ts'
import { launchOf, placeOf } from '../stream/identity.ts'
import { captureTools } from './build.ts'
import { openInjection } from './environment.ts'
import { exitCodeOf, outcomeOf } from './outcome.ts'
import { openStandby } from './standby.ts'
import { checkStartable } from './startable.ts'
import { followSchedule } from './stretch.ts'
import { supervise } from './supervise.ts'

export const manifestFile = 'capture.json'
export const manifestVersion = 1

export interface IntoOptions {
  readonly name?: string
  readonly timeoutS?: number
  readonly inheritance: Inheritance
}

function createRankFolder(folder: string, origin: CaptureOrigin, name: string): string {
  const place = placeOf(process.env)
  const host = hostname()
  const startedAt = new Date().toISOString()
  const manifest = { version: manifestVersion, name, origin, host, ...place, launch: launchOf(process.env), startedAt }
  try {
    mkdirSync(folder, { recursive: true })
    const path = mkdtempSync(join(folder, `${place ? `rank-${place.rank}-` : ''}${encodeURIComponent(host)}-`))
    createControl(path, origin.timing ?? 'auto', origin.delayS ? 'paused' : 'on')
    // It is whole or absent, whenever this process is killed.
    writeFileSync(join(path, 'partial'), JSON.stringify(manifest))
    renameSync(join(path, 'partial'), join(path, manifestFile))
    return path
  } catch (error) {
    throw new InputError(`Cannot record into ${folder}: ${messageOf(error)}`)
  }
}

/** Gives the exit status of the program. */
export async function captureInto(folder: string, origin: CaptureOrigin, options: IntoOptions): Promise<number> {
  const { command, cwd } = origin
  const { name = captureName(command), timeoutS, inheritance } = options
  await checkStartable(command, cwd, process.env)
  const tools = await captureTools()
  const [injection, standby] = await Promise.all([openInjection(tools.library), openStandby(tools)])
  const path = createRankFolder(resolve(folder), origin, name)
  const spool = { path, repetition: 0, warmup: false }

  const ended = new AbortController()
  const schedule = origin.delayS || origin.durationS ? followSchedule(path, origin, ended.signal) : undefined
  // What happens to the program after the recorded stretch is no part of the run.
  const stretch = schedule?.then((wallNs) => {
    if (wallNs !== undefined) saveOutcome(spool, { status: 'complete', wallNs })
    return wallNs
  })
  try {
    const ending = await supervise(tools.supervisor, {
      command,
      cwd,
      env: injection.environment(process.env, path),
      spool: path,
      timeoutS,
      inheritance,
      onStart: (supervisorPid) => standby({ supervisorPid }),
      onOutput() {},
      onLeftovers() {},
    })
    ended.abort()
    const exitCode = exitCodeOf(ending) || Number(ending.stoppedFor !== undefined)
    standby({ exitCode })
    if (ending.how === 'error') rmSync(path, { recursive: true })
    const [outcome, wallNs] = [outcomeOf(ending, command[0], timeoutS), await stretch]
    saveOutcome(spool, wallNs === undefined ? outcome : { status: 'complete', wallNs })
    return exitCode
  } finally {
    ended.abort()
    await injection.close()
  }
}
