const leastPauseNs = 1_000_000

/**
 * Whether a wait that follows another, with no command between them, comes after a pause and finds nothing left to wait
 * for. It ends no iteration. Libraries wait like that for their events when the program exits.
 */
export function isLateWait(previousExitNs: number, enterNs: number, exitNs: number): boolean {
  const pauseNs = enterNs - previousExitNs
  return pauseNs > leastPauseNs && exitNs - enterNs < pauseNs / 10
}
