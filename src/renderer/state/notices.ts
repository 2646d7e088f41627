import { create } from 'zustand'
import { messageOf } from '../../core/errors.ts'

export interface Notice {
  readonly key: number
  readonly text: string
  readonly shownAtMs: number
  readonly title?: string
  /** An error stays until it is dismissed, or the user moves on. */
  readonly tone?: 'info' | 'error'
  readonly action?: { readonly name: string; run(): void }
}

export const shownMs = 10_000
const mostShown = 3

export const useNotices = create<{ notices: readonly Notice[] }>(() => ({ notices: [] }))

let lastKey = 0

export function dismiss(key: number): void {
  useNotices.setState(({ notices }) => ({ notices: notices.filter((notice) => notice.key !== key) }))
}

export function notify(text: string, options: Omit<Notice, 'key' | 'text' | 'shownAtMs'> = {}): number {
  const key = ++lastKey
  useNotices.setState(({ notices }) => ({
    notices: [...notices, { key, text, shownAtMs: performance.now(), ...options }].slice(-mostShown),
  }))
  if (options.tone !== 'error') setTimeout(() => dismiss(key), shownMs)
  return key
}

/** Each stays until it has been up for `leastMs`. */
export function dismissErrors(leastMs = 0): void {
  for (const { key, tone, shownAtMs } of useNotices.getState().notices) {
    if (tone === 'error') setTimeout(() => dismiss(key), shownAtMs + leastMs - performance.now())
  }
}

export function notifyOf(error: unknown): void {
  notify(messageOf(error), { tone: 'error' })
}
