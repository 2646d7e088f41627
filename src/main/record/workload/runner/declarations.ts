import * as z from 'zod/mini'
import type { ParameterDescription, WorkloadDescription } from '../../../../core/workload/model.ts'
import { filesOf, type Located } from '../built-ins.ts'

const help = z.optional(z.string())
const limit = z.optional(z.number())
const choices = z.array(z.string()).check(z.minLength(1))
const plain = z.union([z.number(), z.string(), z.boolean()])

const declaration = z.union([
  plain,
  choices,
  z.strictObject({ choices, help }),
  z.strictObject({
    default: plain,
    gpu: limit,
    min: limit,
    max: limit,
    integer: z.optional(z.boolean()),
    tune: z.optional(z.array(z.number())),
    help,
  }),
])

const exportsSchema = z.object({
  description: help,
  deviceCount: z.optional(z.int().check(z.minimum(1))),
  params: z.optional(z.record(z.string(), declaration)),
})

const expected: Readonly<Record<string, string>> = {
  description: 'text',
  deviceCount: 'a whole number of at least 1',
  params:
    'an object of defaults: each a number, text, a boolean, a list of choices, or { default, gpu, min, max, integer, tune, help }',
}

function parameterFrom(name: string, declared: z.infer<typeof declaration>): ParameterDescription {
  if (typeof declared !== 'object') return { name, default: declared }
  const spec = Array.isArray(declared) ? { choices: declared } : declared
  return 'choices' in spec ? { name, default: spec.choices[0], ...spec } : { name, ...spec }
}

/** What a workload module declares besides its function. */
export function describeExports(located: Located, exported: Record<string, unknown>): WorkloadDescription {
  const parsed = exportsSchema.safeParse({ ...exported })
  if (!parsed.success) {
    const path = parsed.error.issues[0].path.slice(0, 2).map(String)
    throw new Error(`Its export ${path.join('.')} is wrong: ${path[0]} must be ${expected[path[0]]}.`)
  }
  const { description = '', deviceCount = 1, params = {} } = parsed.data
  const { workload, name, kernel } = located
  const parameters = Object.entries(params).map(([key, declared]) => parameterFrom(key, declared))
  return {
    workload,
    name,
    description,
    deviceCount,
    parameters: parameters.map((each) => (kernel && each.name === 'kernel' ? { ...each, default: kernel } : each)),
    files: filesOf(located),
  }
}
