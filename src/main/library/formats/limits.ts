/** The most that an imported file may hold, besides `maxHeldCommands` and `maxHeldCalls`. */
export const importLimits = {
  devices: 16_384,
  queues: 1_000_000,
  threads: 100_000,
  processes: 100_000,
  repetitions: 10_000,
}

/** The longest CSV row or JSON value. A stray quote would otherwise swallow the rest of the file into memory. */
export const maxRecordLength = 64 * 1024 * 1024

/** Of one description in a .qscope file: the run's, or a repetition's names and regions. */
export const maxJsonBlockBytes = 256 * 1024 * 1024

/** Of a whole .qscope file, with every column counted at its full width. */
export const maxUnpackedBytes = 256 * 1024 ** 3
