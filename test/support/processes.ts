import { globSync, readFileSync } from 'node:fs'

/** The living processes that inherited this `NAME=VALUE`. */
export function processesMarked(variable) {
  return globSync('/proc/[0-9]*/environ').filter((path) => {
    try {
      return readFileSync(path, 'utf8').split('\0').includes(variable)
    } catch {
      // It ended meanwhile, or is somebody else's.
      return false
    }
  })
}
