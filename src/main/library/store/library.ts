import { resolve } from 'node:path'
import type { ByteCache } from '../../../core/byte-cache.ts'
import type { Calibration, Origin, Run, RunListing } from '../../../core/run/model.ts'
import type { Overview } from '../../../core/run/overview.ts'
import { onAxis } from '../../../core/trace/on-axis.ts'
import type { TraceSource } from '../../../core/trace/source.ts'
import { defaultLibraryPath, libraryInDataFolder } from '../../paths.ts'
import { StoredSource } from './blocks/reader.ts'
import { cacheOf } from './caches.ts'
import { readCalibrations, saveCalibration } from './calibrations.ts'
import { findRun, listRuns, readRun, readUnmaskedOrigin, repetitionId, saveOverview } from './catalog.ts'
import { writeCommandRows, writeRowsOf } from './command-rows.ts'
import { Connection } from './connection.ts'
import { RunDraft, type NewRun } from './draft.ts'
import { deleteRun, restoreRun, tidy, trashRun } from './removal.ts'
import { workFolderPath } from './work-folder.ts'

/** The SQLite file that holds all runs. Any number of processes may use it at once. */
export class Library {
  readonly #connection: Connection

  private constructor(connection: Connection) {
    this.#connection = connection
  }

  /** Creates or upgrades the file as needed. Follow with `recoverRuns` to recover what killed processes left. */
  static open(path = defaultLibraryPath()): Library {
    return new Library(new Connection(resolve(path), resolve(path) === libraryInDataFolder))
  }

  get path(): string {
    return this.#connection.path
  }

  /** Newest first. */
  list(): RunListing[] {
    return listRuns(this.#connection)
  }

  /** By id, by name (the newest of that name), or `last`. */
  find(reference: string): Run {
    return findRun(this.#connection, reference)
  }

  run(id: number): Run {
    return readRun(this.#connection, id)
  }

  /** With the values of its variables, which must reach no output: for running it again, and telling what changed. */
  unmaskedOrigin(id: number): Origin {
    return readUnmaskedOrigin(this.#connection, id)
  }

  /** Rises when any process changes a run or a calibration. */
  changeCount(): number {
    return this.#connection.get<{ count: number }>('SELECT count FROM changes')!.count
  }

  rename(id: number, name: string): void {
    this.#connection.run('UPDATE runs SET name = ? WHERE id = ?', name, id)
  }

  setNotes(id: number, notes: string): void {
    this.#connection.run('UPDATE runs SET notes = ? WHERE id = ?', notes, id)
  }

  /** With its times on the axis. Quick at any size; keep the library open while it is used. */
  source(runId: number, repetition: number): TraceSource {
    return onAxis(new StoredSource(this.#connection, repetitionId(this.#connection, runId, repetition)))
  }

  /** Call it before `source`, so that nothing derived from part of a repetition is kept for the whole. */
  cacheOf(runId: number, repetition: number): ByteCache {
    return cacheOf(this.#connection, repetitionId(this.#connection, runId, repetition))
  }

  /** Does nothing on a library that cannot be written. */
  saveOverview(runId: number, repetition: number, overview: Overview): void {
    this.#connection.ifPossible(() => saveOverview(this.#connection, runId, repetition, overview))
  }

  /** Where the streams of a run that is recording lie. */
  workFolderOf(runId: number): string {
    return workFolderPath(this.#connection, runId)
  }

  beginRun(run: NewRun): RunDraft {
    return RunDraft.begin(this.#connection, run)
  }

  /** Takes over a run whose writer has died; null if it lives on for `waitMs`, or has finished the run. */
  adopt(id: number, waitMs: number): RunDraft | null {
    return RunDraft.adopt(this.#connection, id, waitMs)
  }

  /** Hides the run until `restore` or `delete`. */
  trash(id: number): void {
    trashRun(this.#connection, id)
  }

  restore(id: number): void {
    restoreRun(this.#connection, id)
  }

  delete(id: number): void {
    deleteRun(this.#connection, id)
  }

  tidy(recover: (draft: RunDraft) => void): void {
    tidy(this.#connection, recover)
  }

  saveCalibration(calibration: Calibration): void {
    saveCalibration(this.#connection, calibration)
  }

  calibrations(): Calibration[] {
    return readCalibrations(this.#connection)
  }

  /** Fills the `commands` view for the runs that get their rows by default, a short transaction a step. */
  writeCommandRows(): Generator<number> {
    return writeCommandRows(this.#connection)
  }

  /** For a run of any size that has ended. */
  writeRowsOf(runId: number): Generator<number> {
    return writeRowsOf(this.#connection, runId)
  }

  close(): void {
    this.#connection.close()
  }
}
