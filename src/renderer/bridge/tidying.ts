import { call } from './calls.ts'

/** Long enough for a new run's timeline and verdict to have the cores to themselves. */
const delayMs = 2500

let tidying = new AbortController()

/** A job goes first: above all, nothing may disturb a recording's timings. */
export const postponeTidying = (): void => tidying.abort()

/** The library's housekeeping. It resumes where it stopped, and a library that refuses it loses nothing. */
export function tidySoon(): void {
  postponeTidying()
  const { signal } = (tidying = new AbortController())
  setTimeout(() => call('library.tidy', {}, { signal }).catch(() => {}), delayMs)
}
