// What the library and .qscope files share of older formats. A released format never changes, so this file imports
// nothing. To change a trace's header, add to the latest step; a new column or table needs none, and reads as zeros.

/** The columns of version 1, in the order of its files. */
export const version1Tables = {
  commands: {
    kind: 'u8',
    direction: 'u8',
    flags: 'u8',
    timing: 'u8',
    status: 'i16',
    queue: 'u32',
    name: 'u32',
    bytes: 'f64',
    call: 'i32',
    queuedNs: 'f64',
    submitNs: 'f64',
    startNs: 'f64',
    endNs: 'f64',
    waitsEnd: 'u32',
    accessesEnd: 'u32',
    detail: 'i32',
  },
  raw: {
    given: 'u8',
    queued: 'u64',
    submit: 'u64',
    start: 'u64',
    end: 'u64',
    complete: 'u64',
    hostEnter: 'u64',
    hostExit: 'u64',
  },
  waits: { event: 'i32' },
  accesses: { mode: 'u8', memory: 'u32', begin: 'f64', end: 'f64', stride: 'i32' },
  strides: { rowBytes: 'f64', rows: 'f64', slices: 'f64', rowPitch: 'f64', slicePitch: 'f64' },
  launches: { word: 'u32' },
  calls: {
    role: 'u8',
    status: 'i16',
    name: 'u32',
    thread: 'u32',
    enterNs: 'f64',
    exitNs: 'f64',
    target: 'i32',
    site: 'i32',
  },
  eventLists: { value: 'i32' },
  memories: {
    type: 'u8',
    name: 'u32',
    root: 'u32',
    offset: 'f64',
    size: 'f64',
    flags: 'u32',
    hostAddress: 'f64',
    createdBy: 'i32',
  },
  userEvents: { createdBy: 'i32', setBy: 'i32', status: 'i16', held: 'u8' },
  kernels: { signature: 'u32' },
} as const

/** Not validated yet, if it comes from a file. */
type StoredHeader = Readonly<Record<string, unknown>>

/** Version 1 stored a captured program's set-up, main phase and tear-down as regions. */
function withoutPhases(header: StoredHeader, origin: string): StoredHeader {
  if (origin !== 'capture' || !Array.isArray(header.regions)) return header
  const phases = ['set-up', 'main-phase', 'tear-down']
  return { ...header, regions: header.regions.filter((region) => !phases.includes(region?.name)) }
}

/** Step i upgrades a header of format i + 1. `origin` is the type of the run's origin. */
const headerSteps: readonly ((header: StoredHeader, origin: string) => StoredHeader)[] = [withoutPhases]

/** The format that is written today, which is also the version of a .qscope file. */
export const traceFormat = headerSteps.length + 1

export function upgradeHeader(header: StoredHeader, format: number, origin: string): StoredHeader {
  return headerSteps.slice(format - 1).reduce((older, step) => step(older, origin), header)
}
