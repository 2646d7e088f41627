import { basename, dirname } from 'node:path'
import type { Check, Run, RunDetails, RunStatus, WorkloadOrigin } from '../../../core/run/model.ts'
import { nameFrom } from '../../paths.ts'
import type { Observers } from '../observers.ts'
import { Recording, type Outcome } from '../recording/recording.ts'
import type { TimingPrice } from '../recording/repetition.ts'
import type { Library } from '../../library/store/library.ts'
import type { Located } from './built-ins.ts'
import { checkFailure, mergeChecks } from './checks.ts'
import { RunnerEnded, type RunnerProcess } from './runner-process.ts'

/** One stored run of a workload with one set of parameters. */
export class Trial {
  /** It has yet to be finished. A recording that throws has ended itself. */
  open = true
  private readonly recording: Recording
  private readonly located: Located
  private readonly origin: WorkloadOrigin
  private readonly checks = new Map<string, Check>()
  private details: RunDetails

  constructor(
    library: Library,
    runner: RunnerProcess,
    plan: { name: string; located: Located; origin: WorkloadOrigin; timingPrice?: TimingPrice },
    observers: Observers,
  ) {
    this.located = plan.located
    this.origin = plan.origin
    this.details = this.detailsFrom(runner)
    this.recording = new Recording(
      library,
      { name: plan.name, origin: plan.origin, details: this.details, timingPrice: plan.timingPrice },
      observers,
    )
  }

  /** After any status but `complete` the runner is of no more use. */
  async repeat(runner: RunnerProcess, warmup: boolean): Promise<Outcome> {
    this.open = false
    const outcome = await this.recording.repetition({ warmup }, (folder) => this.ask(runner, warmup, folder))
    this.open = true
    return outcome
  }

  /** A repetition with no profiling, of which only the wall time is learnt. */
  repeatUnprofiled(runner: RunnerProcess): Promise<Outcome> {
    return this.ask(runner, false, null)
  }

  finish(details: RunDetails & { status?: RunStatus } = {}): Run {
    this.open = false
    return this.recording.finish({ ...this.details, checks: [...this.checks.values()], ...details })
  }

  private async ask(runner: RunnerProcess, warmup: boolean, spoolFolder: string | null): Promise<Outcome> {
    try {
      const result = await runner.ask('repeat', { params: this.origin.params, warmup, spoolFolder })
      mergeChecks(this.checks, result.checks)
      const error = result.error ?? checkFailure(result.checks)
      // Until the process is gone, its watchdog may still write to the stream.
      if (error) await runner.close()
      return { status: error ? 'failed' : 'complete', error, wallNs: result.wallNs }
    } catch (error) {
      if (error instanceof RunnerEnded) return { status: error.status, error: error.message }
      throw error
    } finally {
      this.details = this.detailsFrom(runner)
    }
  }

  private detailsFrom({ sources, output }: RunnerProcess): RunDetails {
    // Only names go into a run, which may be shared: no folder of this machine.
    const nameOf = (path: string) => {
      const name = nameFrom(dirname(this.located.module), path)
      return name.startsWith('..') && !/[jt]s$/.test(name) ? basename(path) : name
    }
    return {
      sources: Object.fromEntries([...sources].map(([path, text]) => [nameOf(path), text])),
      output: output || undefined,
    }
  }
}
