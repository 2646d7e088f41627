import { InputError } from '../errors.ts'
import type { Axis } from '../run/model.ts'
import type { DeviceInfo } from '../trace/header.ts'
import { formatCount } from '../units.ts'
import type { ParameterDescription, WorkloadDescription } from '../workload/model.ts'
import { parameterNamed, resolveParameters, valueFor, type ParameterValues } from '../workload/parameters.ts'
import { maxSettings, type TuneRequest } from './model.ts'

export interface Grid {
  readonly axes: readonly Axis[]
  readonly fixed: ParameterValues
  /** Each setting's values on the axes. */
  readonly points: readonly ParameterValues[]
}

export const suggestedValues = ({ tune, choices }: ParameterDescription): Axis['values'] | undefined => tune ?? choices

export const pointsOf = (axes: readonly Axis[]): ParameterValues[] =>
  axes.reduce<ParameterValues[]>(
    (points, { name, values }) => points.flatMap((point) => values.map((value) => ({ ...point, [name]: value }))),
    [{}],
  )

/** The fewest points in which every value of every axis occurs. */
export const diagonalOf = (axes: readonly Axis[]): ParameterValues[] =>
  Array.from({ length: Math.max(...axes.map(({ values }) => values.length)) }, (_, step) =>
    Object.fromEntries(axes.map(({ name, values }) => [name, values[step % values.length]])),
  )

export const isAt = (point: ParameterValues, params: ParameterValues): boolean =>
  Object.entries(point).every(([name, value]) => params[name] === value)

export function gridOf(
  workload: WorkloadDescription,
  given: TuneRequest['grid'],
  device?: Pick<DeviceInfo, 'type'>,
): Grid {
  const listed: Axis[] = Object.entries(given).map(([name, values]) => {
    const parameter = parameterNamed(workload, name)
    if (values.length === 0) throw new InputError(`The parameter ${name} needs at least one value.`)
    return { name, values: [...new Set(values.map((value) => valueFor(parameter, value)))] }
  })
  let axes = listed.filter(({ values }) => values.length > 1)
  if (axes.length === 0) {
    const open = workload.parameters.filter(({ name }) => !Object.hasOwn(given, name))
    axes = open
      .map((parameter) => ({ name: parameter.name, values: suggestedValues(parameter) ?? [] }))
      .filter(({ values }) => values.length > 1)
  }
  if (axes.length === 0) {
    const names = workload.parameters.map(({ name }) => name).join(', ')
    throw new InputError(
      `Give a parameter several values to try, as in NAME=1,2,4. ${workload.name} has: ${names || 'none'}.`,
    )
  }
  const count = axes.reduce((product, { values }) => product * values.length, 1)
  if (count > maxSettings) {
    throw new InputError(
      `That grid has ${formatCount(count)} settings, and at most ${maxSettings} can be tuned at once.`,
    )
  }
  const all = resolveParameters(
    workload,
    Object.fromEntries(listed.map(({ name, values }) => [name, values[0]])),
    device,
  )
  return {
    axes,
    fixed: Object.fromEntries(Object.entries(all).filter(([name]) => !axes.some((axis) => axis.name === name))),
    points: pointsOf(axes),
  }
}
