import type { Origin } from './model.ts'

/** For exports. Variables may hold secrets, whether the window set them or `env` did on the command line. */
export function withoutEnvironment(origin: Origin): Origin {
  if (origin.type !== 'capture') return origin
  const env = origin.command.findIndex((word) => /(^|\/)env$/.test(word))
  const command = origin.command.filter((word, at) => env < 0 || at < env || !/^[A-Za-z_]\w*=/.test(word))
  return { ...origin, command, environment: {} }
}
