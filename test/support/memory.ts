import { expect } from 'vitest'

const capMiB = 1024

/** For fuzzing: damage to a few kilobytes must never make the process use or reserve a gigabyte. */
export function expectModestMemory() {
  expect(process.resourceUsage().maxRSS / 1024).toBeLessThan(capMiB)
  expect(process.memoryUsage().arrayBuffers / 2 ** 20).toBeLessThan(capMiB)
}
