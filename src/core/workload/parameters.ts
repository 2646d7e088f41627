import { InputError } from '../errors.ts'
import type { ParameterValue, WorkloadOrigin } from '../run/model.ts'
import type { DeviceInfo } from '../trace/header.ts'
import type { ParameterDescription, WorkloadDescription } from './model.ts'

export type ParameterValues = Readonly<Record<string, ParameterValue>>

export function defaultOf(parameter: ParameterDescription, device?: Pick<DeviceInfo, 'type'>): ParameterValue {
  const large = device?.type === 'gpu' || device?.type === 'accelerator'
  return (large ? parameter.gpu : undefined) ?? parameter.default
}

/** Reads 4096, 1e6, or 64K, 16M and 1G, which are powers of 1024. */
function numberFrom(text: string): number {
  const [, digits, suffix] = /^(.*?)([KMG]?)$/is.exec(text.trim())!
  return digits ? Number(digits) * 1024 ** ['', 'K', 'M', 'G'].indexOf(suffix.toUpperCase()) : NaN
}

/** Converts text to the parameter's type and checks its limits. */
export function valueFor(parameter: ParameterDescription, given: ParameterValue): ParameterValue {
  const { name, choices, min = -Infinity, max = Infinity, integer } = parameter
  const text = String(given)
  const refusal = (wanted: string) => new InputError(`The parameter ${name} must be ${wanted}, not "${text}".`)
  if (choices && !choices.includes(text)) throw refusal(`one of ${choices.join(', ')}`)
  if (typeof parameter.default === 'string') return text
  if (typeof parameter.default === 'boolean') {
    if (text !== 'true' && text !== 'false') throw refusal('true or false')
    return text === 'true'
  }
  const value = numberFrom(text)
  if (!Number.isFinite(value)) throw refusal('a number')
  if (integer && !Number.isInteger(value)) throw refusal('a whole number')
  if (value < min) throw refusal(`at least ${min}`)
  if (value > max) throw refusal(`at most ${max}`)
  return value
}

export function parameterNamed({ name: workload, parameters }: WorkloadDescription, name: string) {
  const parameter = parameters.find((candidate) => candidate.name === name)
  if (parameter) return parameter
  const known = parameters.length ? `It has: ${parameters.map((each) => each.name).join(', ')}.` : 'It has none.'
  throw new InputError(`${workload} has no parameter "${name}". ${known}`)
}

/** A value for every parameter: the given one, else the default for the device. */
export function resolveParameters(
  workload: WorkloadDescription,
  given: ParameterValues,
  device?: Pick<DeviceInfo, 'type'>,
): ParameterValues {
  return Object.fromEntries([
    ...workload.parameters.map((parameter) => [parameter.name, defaultOf(parameter, device)]),
    ...Object.entries(given).map(([name, value]) => [name, valueFor(parameterNamed(workload, name), value)]),
  ])
}

/** What a rerun asks for, so that it takes today's defaults. If that is not known, every value counts as chosen. */
export function withChosenParameters({ chosen, ...origin }: WorkloadOrigin): WorkloadOrigin {
  const kept = Object.entries(origin.params).filter(([name]) => chosen?.includes(name) ?? true)
  return { ...origin, params: Object.fromEntries(kept), tuning: undefined }
}

/** Large multiples of 1024 as 256K or 4M, which `valueFor` reads back. */
export function shortValue(value: ParameterValue): string {
  const power =
    typeof value === 'number' && value >= 16_384 ? [3, 2, 1].find((each) => value % 1024 ** each === 0) : undefined
  return power ? `${Number(value) / 1024 ** power}${' KMG'[power]}` : String(value)
}

export const formatParameters = (values: ParameterValues): string =>
  Object.entries(values)
    .map(([name, value]) => `${name}=${shortValue(value)}`)
    .join(' ')
