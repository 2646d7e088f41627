let timer: NodeJS.Timeout | undefined

export const collectNow = (): void => globalThis.gc?.()

/** A quiet thread would never collect by itself, and columns are large. Waits for the answers of the moment to go out. */
export function collectSoon(): void {
  clearTimeout(timer)
  timer = setTimeout(collectNow, 100)
}
