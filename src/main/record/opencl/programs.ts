import { existsSync, readFileSync } from 'node:fs'
import { basename, dirname, resolve } from 'node:path'
import { errorName } from '../../../core/trace/error-names.ts'
import type { ElementType, Parameter } from '../workload/api.ts'
import { AddressSpace, ArgumentInfo, KernelInfo, ProgramInfo, Qualifier, WorkGroupInfo } from './constants.ts'
import type { FoundDevice } from './devices.ts'
import { infoNumber, infoText, loadDriver, type Handle } from './driver.ts'

export interface KernelParameter extends Parameter {
  /** OpenCL's own values. `space` is 0 when the driver gave no argument info. */
  readonly space: number
  readonly access: number
  readonly qualifiers: number
}

const scalarTypes: Readonly<Record<string, ElementType>> = {
  char: Int8Array,
  uchar: Uint8Array,
  short: Int16Array,
  ushort: Uint16Array,
  int: Int32Array,
  uint: Uint32Array,
  long: BigInt64Array,
  ulong: BigUint64Array,
  float: Float32Array,
  double: Float64Array,
}

function elementsOf(type: string): Pick<Parameter, 'elementType' | 'lanes'> {
  const [, name = '', lanes = 1] = /^(\w+?)(2|3|4|8|16)?\s*\*?$/.exec(type.replace('unsigned ', 'u')) ?? []
  return Object.hasOwn(scalarTypes, name) ? { elementType: scalarTypes[name], lanes: Number(lanes) } : { lanes: 1 }
}

const commentOrInclude = /\/\*[^]*?\*\/|\/\/.*|^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"/gm

/**
 * A file with its neighbours included and `#line` marks, so that a build log names real files and lines. With `-I`
 * drivers differ on paths with spaces, and some serve a cached binary after a header has changed.
 */
export function expandSource(path: string, files: Map<string, string>, open: readonly string[] = []): string {
  if (!existsSync(path)) throw new Error(`There is no kernel file ${path}.`)
  const text = new TextDecoder().decode(readFileSync(path))
  const once = /^[ \t]*#[ \t]*pragma[ \t]+once/m
  if (open.includes(path) || (files.has(path) && once.test(text))) return ''
  files.set(path, text)
  const mark = (line: number) => `#line ${line} ${JSON.stringify(basename(path))}\n`
  const own = text.replace(once, '')
  const expanded = own.replace(commentOrInclude, (match, name: string | undefined, at: number) => {
    const included = name && resolve(dirname(path), name)
    if (!included || !existsSync(included)) return match
    return `${expandSource(included, files, [...open, path])}\n${mark(own.slice(0, at).split('\n').length)}`
  })
  return mark(1) + expanded
}

export function buildLogOf(program: Handle, devices: readonly FoundDevice[]): string {
  const { clGetProgramBuildInfo } = loadDriver()
  const logs = devices.map(({ handle }) => infoText(clGetProgramBuildInfo, program, handle, ProgramInfo.buildLog))
  return [...new Set(logs)].join('\n').trim()
}

export const buildFailure = (path: string, code: number, log: string): Error =>
  new Error(`${basename(path)} did not compile (${errorName(code)}).\n${log}`.trim())

/** The numbers of `KernelLimits`, as alternating names and values. */
export const limitsOf = (kernel: Handle, device: Handle): (string | number)[] =>
  Object.entries(WorkGroupInfo).flatMap(([name, query]) => [
    name,
    infoNumber(loadDriver().clGetKernelWorkGroupInfo, kernel, device, query),
  ])

export const kernelNamesOf = (program: Handle): string[] =>
  infoText(loadDriver().clGetProgramInfo, program, ProgramInfo.kernelNames).split(';').filter(Boolean)

export function parametersOf(kernel: Handle): KernelParameter[] {
  const { clGetKernelInfo, clGetKernelArgInfo } = loadDriver()
  return Array.from({ length: infoNumber(clGetKernelInfo, kernel, KernelInfo.argumentCount) }, (_, index) => {
    const text = (query: number) => infoText(clGetKernelArgInfo, kernel, index, query)
    const number = (query: number) => infoNumber(clGetKernelArgInfo, kernel, index, query)
    const [space, qualifiers] = [number(ArgumentInfo.space), number(ArgumentInfo.qualifiers)]
    const readOnly = space === AddressSpace.constant || (qualifiers & Qualifier.const) !== 0
    const access = number(ArgumentInfo.access)
    const type = text(ArgumentInfo.type)
    return { name: text(ArgumentInfo.name), type, ...elementsOf(type), space, access, qualifiers, readOnly }
  })
}
