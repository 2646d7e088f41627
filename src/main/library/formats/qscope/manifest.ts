import { z } from 'zod'
import { timingModes, type Calibration, type Origin, type RunDetails } from '../../../../core/run/model.ts'
import { count, deviceInfoSchema } from '../header-schema.ts'

const amount = z.number().min(0)

const origin = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('workload'),
    workload: z.string(),
    device: z.string().optional(),
    params: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
    chosen: z.array(z.string()).optional(),
    warmup: count,
    repeat: count,
  }),
  z.object({
    type: z.literal('capture'),
    command: z.array(z.string()),
    cwd: z.string(),
    // No export holds any, and a file must not be able to slip LD_PRELOAD into a rerun.
    environment: z.object({}),
    repeat: count,
    timing: z.enum(timingModes).optional(),
    delayS: amount.optional(),
    durationS: amount.optional(),
    paused: z.boolean().optional(),
  }),
  z.object({ type: z.literal('file'), fileName: z.string(), format: z.string() }),
]) satisfies z.ZodType<Origin>

const points = z.array(z.object({ bytes: amount, durationNs: amount }))
const direction = z.object({ pinned: points, pageable: points, duplexBandwidth: amount })

const concurrency = z.object({
  transferWithKernel: amount,
  pageableTransferWithKernel: amount,
  kernelWithKernel: amount,
  bothDirections: amount,
})

const calibration = z.object({
  machine: z.string(),
  device: deviceInfoSchema,
  measuredAt: z.string(),
  toDevice: direction,
  fromDevice: direction,
  launchLatencyNs: z.number(),
  commandNs: z.object({ profiled: amount, unprofiled: amount }),
  twoQueues: concurrency,
  outOfOrderQueue: concurrency.nullable(),
}) satisfies z.ZodType<Calibration>

const check = z.object({ name: z.string(), passed: z.boolean(), mayFail: z.boolean(), detail: z.string().optional() })

// Naming every key makes the compiler ask for a new field of a run here too.
const detailFields = {
  error: z.string(),
  checks: z.array(check),
  sources: z.record(z.string(), z.string()),
  output: z.string(),
  exitCode: z.int(),
  machine: z.string(),
  calibrations: z.array(calibration),
  overhead: z.object({ profiledNs: z.array(amount), unprofiledNs: z.array(amount) }),
} satisfies { [Key in keyof RunDetails]-?: z.ZodType<RunDetails[Key]> }

export const detailNames = Object.keys(detailFields) as (keyof RunDetails)[]

export const manifestSchema = z.object({
  name: z.string(),
  notes: z.string(),
  status: z.enum(['complete', 'failed', 'crashed', 'timed-out', 'cancelled', 'interrupted']),
  createdAt: z.iso.datetime({ offset: true }).optional(),
  origin,
  details: z.object(detailFields).partial(),
  repetitions: z.array(z.object({ warmup: z.boolean(), complete: z.boolean(), wallNs: amount.nullable() })),
  tables: z.record(z.string(), z.record(z.string(), z.string())),
})
