// What this process was started with, before Node changed it. `bin/inheritance.sh` notes it.
import { isUtf8 } from 'node:buffer'
import { readFileSync } from 'node:fs'
import { constants } from 'node:os'

export interface Inheritance {
  /** Bit N - 1 stands for signal N. */
  readonly ignoredSignals: bigint
  readonly blockedSignals: bigint
  readonly descriptors: readonly number[]
  /** 0 if it is not known. */
  readonly openFileLimit: number
  /** Those that are not UTF-8, which Node's strings do not hold as they were. A variable is `NAME=value`. */
  readonly rawArguments: readonly Buffer[]
  readonly rawVariables: readonly Buffer[]
}

const variable = 'QUEUESCOPE_INHERITED'

function takeVariable(name: string): string | undefined {
  const value = process.env[name]
  delete process.env[name]
  return value
}

/** Of a list in which a zero byte ends each entry. */
const entriesNotUtf8 = (list: Buffer): Buffer[] =>
  list
    .toString('latin1')
    .split('\0')
    .map((entry) => Buffer.from(entry, 'latin1'))
    .filter((entry) => !isUtf8(entry))

/** A shell adds, changes and drops variables; dash drops the functions that bash exports. Gives the noted list. */
function restoreEnvironment(): Buffer {
  let encoded = ''
  for (let index = 0, piece; (piece = takeVariable(`${variable}_${index}`)); index++) encoded += piece
  const noted = Buffer.from(encoded, 'base64')
  if (!encoded) return noted
  for (const name of Object.keys(process.env)) delete process.env[name]
  for (const entry of noted.toString().split('\0')) {
    const sign = entry.indexOf('=')
    if (sign > 0) process.env[entry.slice(0, sign)] = entry.slice(sign + 1)
  }
  return noted
}

/** Also makes this process ignore what it was told to, as under `nohup`. */
function takeInheritance(): Inheritance {
  const notes = takeVariable(variable) ?? ''
  const variables = restoreEnvironment()
  const field = (pattern: RegExp, otherwise: string) => pattern.exec(notes)?.[1] ?? otherwise
  const ignoredSignals = BigInt(`0x${field(/^SigIgn:\s+(\w+)/m, '0')}`)
  // Not SIGINT, which a script's background jobs ignore: there `kill -INT` must still stop a recording.
  for (const name of ['SIGHUP', 'SIGQUIT', 'SIGTERM', 'SIGTSTP', 'SIGUSR1', 'SIGUSR2', 'SIGALRM'] as const) {
    if (ignoredSignals && (ignoredSignals >> BigInt(constants.signals[name] - 1)) & 1n) process.on(name, () => {})
  }
  return {
    ignoredSignals,
    blockedSignals: BigInt(`0x${field(/^SigBlk:\s+(\w+)/m, '0')}`),
    descriptors:
      field(/^Descriptors:(.*)/m, '0 1 2')
        .match(/\d+/g)
        ?.map(Number) ?? [],
    openFileLimit: Number(field(/^Max open files\s+(\d+)/m, '0')),
    // With notes there is a /proc.
    rawArguments: notes ? entriesNotUtf8(readFileSync('/proc/self/cmdline')) : [],
    rawVariables: entriesNotUtf8(variables),
  }
}

export const inheritance: Inheritance = takeInheritance()
