import { hash } from 'node:crypto'
import { basename } from 'node:path'
import { plural } from '../../../../core/units.ts'
import { failure, type Handle } from '../../opencl/driver.ts'
import {
  buildFailure,
  buildLogOf,
  expandSource,
  kernelNamesOf,
  limitsOf,
  parametersOf,
  type KernelParameter,
} from '../../opencl/programs.ts'
import { Api, maxArgumentBytes, RecordType } from '../../stream/format.ts'
import type * as api from '../api.ts'
import { encoded, encoderFor, type Encoder } from './arguments.ts'
import { keepSource } from './load.ts'
import { MemoryObject } from './memory.ts'
import type { Session } from './session.ts'
import { shown } from './values.ts'
import { Sampler } from './images.ts'
import { Svm, svmOf } from './svm.ts'

export class Kernel implements api.Kernel {
  readonly session: Session
  readonly name: string
  readonly handle: Handle
  readonly parameters: readonly KernelParameter[]
  private readonly encoders: readonly Encoder[]
  /** By parameter: its buffer or image, null for any other value, undefined until it is set. */
  private readonly buffers: (MemoryObject | null | undefined)[]

  constructor(session: Session, program: Handle, name: string) {
    const { driver, notes } = session
    this.session = session
    this.name = name
    this.handle = session.create('clCreateKernel', [], (error) => driver.clCreateKernel(program, name, error))
    session.atEnd(() => driver.clReleaseKernel(this.handle))
    this.parameters = parametersOf(this.handle)
    this.encoders = this.parameters.map(encoderFor)
    this.buffers = this.parameters.map(() => undefined)
    const known = this.parameters.every(({ space }) => space !== 0) ? this.parameters : []
    const text = known.flatMap((each) => [each.name, each.type, each.space, each.access, each.qualifiers])
    notes.describe(RecordType.kernel, this.handle, [name, ...text])
    for (const { handle } of session.platform.devices)
      notes.describe(RecordType.kernelLimits, handle, ['kernel', name, ...limitsOf(this.handle, handle)])
  }

  setArg(index: number, value: api.Argument): this {
    const encoder = typeof index === 'number' && this.encoders[index]
    if (!encoder) throw new Error(`${this.signature()} has no parameter ${shown(index)}.`)
    const buffer = value instanceof MemoryObject ? value : null
    buffer?.requireUsable(this.session)
    if (value instanceof Sampler) this.session.requireOwn(value, 'sampler')
    if (!encoder.encode(value)) {
      const given = buffer ? `${buffer.label} of ${buffer.type.name}` : shown(value)
      throw new Error(`${this.parameter(index)} takes ${encoder.wanted}, not ${given}.`)
    }
    if (value instanceof Svm) return this.setSvmArg(index, value)
    const { size, address, halves } = encoded
    const notes = this.session.call(Api.clSetKernelArg)
    notes.word(this.handle)
    notes.pair(index, 0)
    notes.word(size)
    const noted = address === 0 ? 0 : Math.min(size, maxArgumentBytes)
    for (let byte = noted; byte % 8 !== 0 && size === noted; byte++) encoded.bytes[byte] = 0
    for (let half = 0; half * 4 < noted; half += 2) notes.pair(halves[half], halves[half + 1])
    notes.enter()
    const error = this.session.driver.clSetKernelArg(this.handle, index, size, address)
    notes.exit(error, 0)
    if (error !== 0) throw failure('clSetKernelArg', error, `${this.parameter(index)} was given ${size} bytes.`)
    this.buffers[index] = buffer
    return this
  }

  setArgs(...values: readonly api.Argument[]): this {
    return this.setAll(values)
  }

  setAll(values: readonly api.Argument[]): this {
    if (!Array.isArray(values)) throw new Error(`"args" must be a list, not ${shown(values)}.`)
    if (values.length !== this.parameters.length) {
      throw new Error(`${this.signature()} takes ${plural(this.parameters.length, 'argument')}, not ${values.length}.`)
    }
    for (let index = 0; index < values.length; index++) this.setArg(index, values[index])
    return this
  }

  /** A kernel does not hold on to its buffers, and a driver may crash on one that is gone. */
  requireReady(): void {
    for (let index = 0; index < this.buffers.length; index++) {
      const buffer = this.buffers[index]
      if (buffer === undefined) throw new Error(`${this.parameter(index)} has not been set.`)
      if (buffer?.released) throw new Error(`${this.parameter(index)} is ${buffer.label}, which has been released.`)
    }
  }

  private setSvmArg(index: number, memory: Svm): this {
    const words = [this.handle, index, svmOf(this.session, memory).address]
    this.session.invoke('clSetKernelArgSVMPointer', words, ...words)
    this.buffers[index] = null
    return this
  }

  private parameter(index: number): string {
    const { type, name } = this.parameters[index]
    return `Parameter ${index}${name && ` (${type} ${name})`} of the kernel ${this.name}`
  }

  private signature(): string {
    return `The kernel ${this.name}(${this.parameters.map(({ type, name }) => `${type} ${name}`).join(', ')})`
  }
}

function compile(session: Session, path: string, source: string, options: string): Handle {
  const { driver, context, notes, platform, thread } = session
  const make = (error: Int32Array) => driver.clCreateProgramWithSource(context, 1, [source], null, error)
  const program = session.create('clCreateProgramWithSource', [], make)
  session.call(Api.clBuildProgram).enterBlocking()
  const error = driver.clBuildProgram(program, 0, null, `${options} -cl-kernel-arg-info`.trim(), null, null)
  notes.returned(thread.id, error, 0)
  const log = error === 0 ? '' : buildLogOf(program, platform.devices)
  const outcome = error === 0 ? ['kernels', kernelNamesOf(program).join(';')] : ['log', log]
  notes.describe(RecordType.build, thread.id, [
    'code',
    hash('sha256', source).slice(0, 16),
    'options',
    options,
    ...outcome,
  ])
  if (error !== 0) throw buildFailure(path, error, log)
  return program
}

export function buildProgram(session: Session, path: string, options: string): api.Program {
  const { programs } = session.platform
  const key = `${path}\0${options}`
  if (!programs.has(key)) {
    const files = new Map<string, string>()
    const source = expandSource(path, files)
    for (const [file, text] of files) keepSource(file, text)
    programs.set(key, compile(session, path, source, options))
  }
  const program = programs.get(key)!
  const kernelNames = kernelNamesOf(program)
  return {
    kernelNames,
    kernel(name) {
      if (kernelNames.includes(name)) return new Kernel(session, program, name)
      throw new Error(`${basename(path)} has no kernel ${shown(name)}. It has: ${kernelNames.join(', ') || 'none'}.`)
    },
  }
}
