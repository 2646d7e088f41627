function scaled(value: number, step: number, units: readonly string[]): string {
  let unit = 0
  for (; Math.abs(value) >= step - 0.5 && unit < units.length - 1; unit++) value /= step
  return `${Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3))} ${units[unit]}`
}

export const formatNs = (ns: number): string => scaled(ns, 1000, ['ns', 'µs', 'ms', 's'])

export const formatBytes = (bytes: number): string => scaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB'])

/** One byte per nanosecond is 1 GB/s. */
export const formatBandwidth = (bytesPerNs: number): string =>
  scaled(bytesPerNs * 1e6, 1000, ['kB/s', 'MB/s', 'GB/s', 'TB/s'])

export const formatPercent = (fraction: number): string => `${Math.round(fraction * 100)}%`

/** Rounded down, so that it never crosses a threshold that the verdict did not. */
export function formatOverlapRatio(ratio: number): string {
  const percent = Math.floor(ratio * 100 + 1e-9)
  return percent === 0 && ratio > 0 ? 'under 1%' : `${percent}%`
}

/** The first use of a locale takes 9 ms, which is a tenth of a short command's time. */
export const formatCount = (count: number): string =>
  Number.isSafeInteger(count) ? String(count).replace(/\B(?=(\d{3})+$)/g, ',') : count.toLocaleString('en-US')

export const plural = (count: number, noun: string, many = `${noun}s`): string =>
  `${formatCount(count)} ${count === 1 ? noun : many}`
