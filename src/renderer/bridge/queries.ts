import { useEffect, useState } from 'react'
import type { CallName, InputOf, OutputOf } from '../../protocol/areas.ts'
import { messageOf } from '../../core/errors.ts'
import { call } from './calls.ts'

/** Rejects with the signal's reason if it was cancelled, even when an answer came. */
export function ask<Name extends CallName>(name: Name, input: InputOf<Name>, signal?: AbortSignal) {
  return call(name, input, { signal }).finally(() => signal?.throwIfAborted())
}

export interface Answer<Data> {
  readonly data: Data | undefined
  readonly error: string | undefined
  readonly loading: boolean
}

/** Asks again whenever the input changes, and not at all while it is null. `keep` leaves the last data up meanwhile. */
export function useQuery<Name extends CallName>(
  name: Name,
  input: InputOf<Name> | null,
  { keep = false } = {},
): Answer<OutputOf<Name>> {
  const key = input === null ? null : JSON.stringify([name, input])
  const [answer, setAnswer] = useState<{ key: string; data?: OutputOf<Name>; error?: string }>()

  useEffect(() => {
    if (key === null) return
    const controller = new AbortController()
    const [asked, given] = JSON.parse(key) as [Name, InputOf<Name>]
    ask(asked, given, controller.signal).then(
      (data) => setAnswer({ key, data }),
      (error) => controller.signal.aborted || setAnswer({ key, error: messageOf(error) }),
    )
    return () => controller.abort()
  }, [key])

  if (answer?.key === key) return { data: answer.data, error: answer.error, loading: false }
  return { data: keep && key !== null ? answer?.data : undefined, error: undefined, loading: key !== null }
}
