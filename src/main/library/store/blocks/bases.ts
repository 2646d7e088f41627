/** `table.column` */
export type ColumnKey = string

/**
 * The column that each of these is stored as a difference from, where that is smaller. Both have the same rows. Stored
 * blocks depend on this: a column may gain a base, but never lose or change it.
 */
export const bases: ReadonlyMap<ColumnKey, ColumnKey> = new Map([
  ['commands.queuedNs', 'raw.queued'],
  ['commands.submitNs', 'raw.submit'],
  ['commands.startNs', 'raw.start'],
  ['commands.endNs', 'raw.end'],
  ['raw.submit', 'raw.queued'],
  ['raw.start', 'raw.queued'],
  ['raw.end', 'raw.start'],
  ['raw.complete', 'raw.end'],
  ['raw.hostEnter', 'raw.queued'],
  ['raw.hostExit', 'raw.hostEnter'],
  ['calls.exitNs', 'calls.enterNs'],
  ['accesses.end', 'accesses.begin'],
])
