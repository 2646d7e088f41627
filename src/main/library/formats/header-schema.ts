import { z } from 'zod'
import { InputError } from '../../../core/errors.ts'
import { objectTypes, type TraceHeader } from '../../../core/trace/header.ts'
import type { Trace } from '../../../core/trace/model.ts'
import { importLimits } from './limits.ts'
import { quoted } from './refusal.ts'
import { maxCommandId } from '../../../core/trace/command-ids.ts'

export const count = z.int().min(0)

const inJob = { host: z.string().optional(), rank: count.optional() }

export const deviceInfoSchema = z.object({
  id: z.string(),
  name: z.string(),
  type: z.enum(['gpu', 'cpu', 'accelerator', 'unknown']),
  vendor: z.string().optional(),
  platform: z.string().optional(),
  driver: z.string().optional(),
  version: z.string().optional(),
  unifiedMemory: z.boolean().optional(),
  ...inJob,
  computeUnits: count.optional(),
  memoryBytes: count.optional(),
})

const clock = z.object({
  joined: z.boolean(),
  rate: z.number(),
  rescaled: z.boolean(),
  errorNs: z.number().min(0),
  placeholders: z.boolean().optional(),
  wraps: z.boolean().optional(),
  shiftNs: z.number().optional(),
  lateNs: z.number().optional(),
})

const lateUse = z.object({
  object: z.enum(objectTypes),
  call: count,
  release: count.optional(),
  releasesAgain: z.boolean(),
  count,
})

const order = z.enum(['in-order', 'out-of-order', 'unknown'])

const region = z.object({
  name: z.string(),
  measured: z.boolean(),
  thread: count,
  startNs: z.int(),
  endNs: z.int(),
  firstCommand: count,
  endCommand: count,
  rangeCount: count.optional(),
  rangesNs: z.number().min(0).optional(),
  commandCount: count.optional(),
})

const pause = z.object({
  process: count,
  startNs: z.int(),
  endNs: z.int(),
  nextCommand: count,
  nextCall: count,
  resumed: z.boolean(),
})

const cost = z.number().min(0).max(1e9)

const place = z
  .object({ file: z.string(), line: z.number(), function: z.string(), module: z.string(), offset: z.string() })
  .partial()

const frame = place.extend({
  own: z.boolean().optional(),
  source: z.object({ firstLine: count, lines: z.array(z.string()) }).optional(),
})

const site = place.extend({
  stack: z
    .array(count)
    .max(1 << 12)
    .optional(),
  frame: count.optional(),
})

const parameter = z.object({
  name: z.string(),
  type: z.string(),
  space: z.enum(['global', 'constant', 'local', 'private']),
  access: z.enum(['read', 'write', 'read-write', 'unknown']),
  volatile: z.boolean().optional(),
})

const processInfo = z.object({
  pid: count,
  ...inJob,
  rankCount: count.optional(),
  forkedFrom: count.optional(),
  name: z.string(),
  startNs: z.int().optional(),
  endNs: z.int().optional(),
})

const kernelLimits = z.object({
  kernel: z.string(),
  device: z.string(),
  maxWorkGroupSize: count,
  preferredMultiple: count,
  localBytes: count,
  privateBytes: count,
})

const build = z.object({
  code: z.string(),
  options: z.string(),
  kernels: z.array(z.string()),
  log: z.string().optional(),
})

export const headerSchema = z.object({
  strings: z.array(z.string()).refine((strings) => strings[0] === '', 'the first string must be empty'),
  devices: z.array(deviceInfoSchema.extend({ clock })).max(importLimits.devices),
  queues: z.array(z.object({ name: z.string(), device: count, process: count, order })).max(importLimits.queues),
  threads: z.array(z.object({ name: z.string(), process: count })).max(importLimits.threads),
  processes: z.array(processInfo).max(importLimits.processes),
  regions: z.array(region),
  regionSets: z.array(z.array(count)).optional(),
  sites: z.array(site),
  frames: z.array(frame).optional(),
  signatures: z.array(z.object({ name: z.string(), parameters: z.array(parameter) })),
  kernelLimits: z.array(kernelLimits).optional(),
  builds: z.array(build).optional(),
  has: z.object({
    kinds: z.boolean(),
    waitLists: z.boolean(),
    buffers: z.boolean(),
    synchronization: z.boolean(),
    eventLifetimes: z.boolean(),
    memoryLifetimes: z.boolean().optional(),
    everyCall: z.boolean(),
  }),
  pauses: z.array(pause).optional(),
  lateUses: z.array(lateUse).max(1000).optional(),
  costs: z.object({ callNs: cost, eventNs: cost.optional(), profilingNs: cost.optional() }).optional(),
  idGaps: z
    .array(count)
    .refine((gaps) => gaps.length % 2 === 0 && gaps.reduce((sum, part) => sum + part, 0) <= maxCommandId)
    .optional(),
  notes: z.array(z.string()),
  endNs: count,
}) satisfies z.ZodType<TraceHeader>

export const damaged = (reason: string): InputError => new InputError(`The file is damaged: ${reason}.`)

export function validated<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const { success, data, error } = schema.safeParse(value)
  if (success) return data
  throw damaged(`its field ${quoted(error.issues[0].path.join('.'))} is not valid`)
}

/** Refuses a header whose lists point past each other's ends. */
export function checkHeaderIndices(header: Pick<Trace, 'devices' | 'queues' | 'threads' | 'processes' | 'regions'>) {
  const { devices, queues, threads, processes, regions } = header
  if (queues.some(({ device }) => device >= devices.length)) throw damaged('a queue has no device')
  if ([...queues, ...threads].some(({ process }) => process >= processes.length)) throw damaged('a process is missing')
  if (regions.some(({ thread }) => thread >= threads.length)) throw damaged('a region has no thread')
  if (regions.some((item) => item.endCommand < item.firstCommand || item.endNs < item.startNs)) {
    throw damaged('a region ends before it begins')
  }
}
