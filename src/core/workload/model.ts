import type { ParameterValue } from '../run/model.ts'
import type { DeviceInfo } from '../trace/header.ts'

export const defaultWarmup = 1
export const defaultRepeat = 5

export interface DeviceListing extends DeviceInfo {
  /** What `--device` takes. */
  readonly index: number
  /** Chosen when the user names none: the first GPU, else the first device. */
  readonly isDefault: boolean
  readonly computeUnits: number
  readonly maxWorkGroupSize: number
  readonly memoryBytes: number
  readonly maxBufferBytes: number
  readonly alignmentBytes: number
  readonly unifiedMemory: boolean
  readonly outOfOrderQueues: boolean
  readonly deviceEnqueue: boolean
  readonly pipes: boolean
  readonly images: boolean
  /** The finest shared virtual memory that it has. */
  readonly svm: 'none' | 'coarse' | 'fine'
  /** It has `cl_khr_command_buffer`, in a revision that workloads can use. */
  readonly commandBuffers: boolean
  readonly extensions: readonly string[]
}

export interface ParameterDescription {
  readonly name: string
  /** Its type is the parameter's type. */
  readonly default: ParameterValue
  /** The default on a GPU or an accelerator; see `defaultOf`. */
  readonly gpu?: number
  readonly choices?: readonly string[]
  readonly min?: number
  readonly max?: number
  readonly integer?: boolean
  /** What `tune` tries when it is given no grid. */
  readonly tune?: readonly number[]
  readonly help?: string
}

export interface WorkloadDescription {
  /** What a `WorkloadOrigin` takes: a built-in name or an absolute path. */
  readonly workload: string
  readonly name: string
  readonly description: string
  readonly parameters: readonly ParameterDescription[]
  readonly deviceCount: number
  /** The files whose change calls for a rerun. */
  readonly files: readonly string[]
}
