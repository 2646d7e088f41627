/** `table.column` */
export type ColumnKey = string

/**
 * The column that each of these is stored as a difference from, where that is smaller. Both have the same rows. Stored
 * blocks depend on this: a column may gain a base, but never lose or change it.
 */
export const bases: ReadonlyMap<ColumnKey, ColumnKey> = new Map([
  ['commands.submitNs', 'commands.queuedNs'],
  ['commands.endNs', 'commands.startNs'],
  ['raw.queued', 'commands.queuedNs'],
  ['raw.submit', 'commands.submitNs'],
  ['raw.start', 'commands.startNs'],
  ['raw.end', 'commands.endNs'],
  ['raw.complete', 'raw.end'],
  ['raw.hostEnter', 'raw.queued'],
  ['raw.hostExit', 'raw.hostEnter'],
  ['calls.exitNs', 'calls.enterNs'],
  ['accesses.end', 'accesses.begin'],
])
