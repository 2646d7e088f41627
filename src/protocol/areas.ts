import type { z } from 'zod'
import { commandCalls } from './commands.ts'
import { compareCalls } from './compare.ts'
import type { Call } from './declare.ts'
import { filesCalls } from './files.ts'
import { libraryCalls } from './library.ts'
import { loopCalls } from './loops.ts'
import { predictCalls } from './predict.ts'
import { recordCalls } from './record.ts'
import { timelineCalls } from './timeline.ts'
import { tuningCalls } from './tuning.ts'
import { verdictCalls } from './verdict.ts'

/** Every call that the window can make, as `area.name`. `src/main/service/handlers` answers them. */
const areas = {
  commands: commandCalls,
  compare: compareCalls,
  files: filesCalls,
  library: libraryCalls,
  loops: loopCalls,
  predict: predictCalls,
  record: recordCalls,
  timeline: timelineCalls,
  tuning: tuningCalls,
  verdict: verdictCalls,
}

export type Areas = typeof areas
export type CallName = { [Area in keyof Areas]: `${Area}.${keyof Areas[Area] & string}` }[keyof Areas]

type CallNamed<Name> = Name extends `${infer Area extends keyof Areas}.${infer Key}`
  ? Extract<Areas[Area][Key & keyof Areas[Area]], Call>
  : never

export type InputOf<Name extends CallName> = z.input<CallNamed<Name>['input']>
export type OutputOf<Name extends CallName> = NonNullable<CallNamed<Name>['types']>['output']
export type DetailOf<Name extends CallName> = NonNullable<CallNamed<Name>['types']>['detail']

export const callsByName: ReadonlyMap<string, Call> = new Map(
  Object.entries(areas).flatMap(([area, calls]) =>
    Object.entries<Call>(calls).map(([name, call]) => [`${area}.${name}`, call]),
  ),
)
