// What travels between the renderer and the service. It is JSON, and Electron's main process only relays it.

/** One repetition of one run. */
export interface TraceRef {
  readonly run: number
  readonly repetition: number
  /** Only for a run that is still recording: the answer covers at least what was published by this `Date.now()`. */
  readonly asOfMs?: number
}

export interface Progress<Detail = unknown> {
  readonly message: string
  /** From 0 to 1; absent when the end is not known. */
  readonly fraction?: number
  readonly detail?: Detail
}

export type Request =
  | { readonly type: 'call'; readonly id: number; readonly name: string; readonly input: unknown }
  | { readonly type: 'cancel'; readonly id: number }
  /** The runs on screen. The memory of all others may go. */
  | { readonly type: 'retain'; readonly runs: readonly number[] }

export type Reply =
  | { readonly type: 'progress'; readonly id: number; readonly progress: Progress }
  /** MessagePack in base 64: Node and Electron need not agree on V8's own format, and the relay parses nothing. */
  | { readonly type: 'result'; readonly id: number; readonly packed: string }
  | { readonly type: 'failure'; readonly id: number; readonly message: string }

export const channels = { request: 'request', reply: 'reply', desktop: 'desktop', action: 'action' } as const

/** All that the page can reach outside its sandbox. */
export interface Bridge {
  send(request: Request): void
  onReply(listener: (reply: Reply) => void): void
  desktop(name: string, input: unknown): Promise<unknown>
  onAction(listener: (id: string) => void): void
  /** Where a dropped file lives. */
  pathOf(file: File): string
}
