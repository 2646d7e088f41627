/** In the order of `stampNames`. */
export const stampColumns = [
  'queued_ns',
  'submit_ns',
  'start_ns',
  'end_ns',
  'complete_ns',
  'host_enter_ns',
  'host_exit_ns',
] as const

export const standardColumns = [
  'id',
  'device',
  'queue',
  'queue_order',
  'kind',
  'name',
  'bytes',
  'blocking',
  'host_memory',
  'waits_on',
  'host_enter_ns',
  'host_exit_ns',
  'queued_ns',
  'submit_ns',
  'start_ns',
  'end_ns',
  'complete_ns',
] as const

/** Written only for a run that needs them. */
export const extraColumns = [
  'device_id',
  'device_type',
  'process',
  'thread',
  'repetition',
  'region',
  'measured',
  'direction',
  'status',
  'unrecorded',
  'global_size',
  'local_size',
] as const

export const requiredColumns = ['queue', 'kind', 'start_ns', 'end_ns'] as const

export type ExtraColumn = (typeof extraColumns)[number]
export type ColumnName = (typeof standardColumns)[number] | ExtraColumn

/** What a spreadsheet would run as a formula, after any apostrophes that already guard it. */
const formula = /^['\s]*[=+\-@]|^'*[\t\r]/

export const guardFormula = (text: string): string => (formula.test(text) ? `'${text}` : text)

export const unguardFormula = (text: string): string =>
  text[0] === "'" && formula.test(text.slice(1)) ? text.slice(1) : text

/** A bare number in a `queue`, `thread` or `process` column is shown with its noun. */
export const nameOfLabel = (noun: string, label: string): string => (/^\d+$/.test(label) ? `${noun} ${label}` : label)

export const labelOfName = (noun: string, name: string): string =>
  new RegExp(`^${noun} (\\d+)$`).exec(name)?.[1] ?? name
