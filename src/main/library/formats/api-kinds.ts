import { Kind, Role, type KindName } from '../../../core/trace/model.ts'

const patterns: readonly (readonly [RegExp, KindName])[] = [
  [/Kernel|Task$/, 'kernel'],
  [/Unmap/, 'unmap'],
  [/Map/, 'map'],
  [/Migrate/, 'migrate'],
  [/Fill|Memset/, 'fill'],
  [/Copy|Memcpy/, 'copy'],
  [/Write/, 'write'],
  [/Read/, 'read'],
  [/Marker/, 'marker'],
  [/Barrier|WaitForEvents/, 'barrier'],
]

const roles: readonly (readonly [RegExp, keyof typeof Role])[] = [
  [/^cl(Flush|ReleaseCommandQueue)$/, 'flush'],
  [/^clFinish$/, 'finish'],
  [/^clWaitForEvents$/, 'wait'],
  [/^clSetKernelArg/, 'setArgument'],
  [/^cl(Build|Compile|Link)Program$/, 'build'],
  [/^clCreate/, 'create'],
  [/^cl(Retain|Release)/, 'release'],
]

/** The kind of command that a `clEnqueue` function makes, vendors' extensions included. */
export function kindOfFunction(name: string): number {
  return Kind[patterns.find(([pattern]) => pattern.test(name))?.[1] ?? 'other']
}

/** For a file that gives a command's kind but not the function that enqueued it. */
export const usualFunctions: Readonly<Record<KindName, string>> = {
  kernel: 'clEnqueueNDRangeKernel',
  write: 'clEnqueueWriteBuffer',
  read: 'clEnqueueReadBuffer',
  copy: 'clEnqueueCopyBuffer',
  fill: 'clEnqueueFillBuffer',
  map: 'clEnqueueMapBuffer',
  unmap: 'clEnqueueUnmapMemObject',
  migrate: 'clEnqueueMigrateMemObjects',
  marker: 'clEnqueueMarker',
  barrier: 'clEnqueueBarrier',
  other: 'enqueue',
}

/** By `Direction`, as files spell them. */
export const directionNames = ['none', 'to-device', 'from-device', 'within-device'] as const

/** What a host call other than an enqueue does, from its name alone. */
export function roleOfFunction(name: string): number {
  return Role[roles.find(([pattern]) => pattern.test(name))?.[1] ?? 'other']
}
