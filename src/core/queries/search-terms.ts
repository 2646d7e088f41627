import { InputError } from '../errors.ts'
import { kindNames } from '../trace/model.ts'

/** Both by `Direction`. */
export const directionNames = ['Other transfers', 'To device', 'From device', 'Within device'] as const
export const directionWords = ['undirected', 'to-device', 'from-device', 'within-device'] as const

const traits = ['transfer', ...directionWords, 'blocking', 'pinned', 'pageable', 'untimed', 'failed'] as const
export type Trait = (typeof traits)[number]

const textFields = ['name', 'queue', 'device', 'buffer', 'region'] as const
export type TextField = (typeof textFields)[number]

export type Condition =
  | { readonly type: 'text'; readonly field: TextField | 'any'; readonly text: string; readonly whole: boolean }
  | { readonly type: 'kind'; readonly kind: number }
  | { readonly type: 'trait'; readonly trait: Trait }
  | { readonly type: 'id'; readonly id: number }
  /** Both ends count. */
  | { readonly type: 'duration' | 'size'; readonly least: number; readonly most: number }

export type Term = Condition & { readonly negated: boolean }

const timeUnits = new Map(Object.entries({ ns: 1, us: 1e3, µs: 1e3, μs: 1e3, ms: 1e6, s: 1e9 }))
const sizeUnits = new Map(Object.entries({ b: 1, kb: 1e3, mb: 1e6, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 }))

export const maxSearchLength = 2000

/** Examples for help, each with its meaning. */
export const searchExamples: readonly (readonly [string, string])[] = [
  ['blur', 'in the name, kind, queue or a buffer’s name'],
  ['queue:upload', 'also name:, device:, buffer:, region:'],
  ['name="blur"', 'the whole name'],
  ['kind:read', 'kernel, write, read, copy, map, …'],
  ['is:pageable', 'blocking, pinned, untimed, failed, transfer, to-device, …'],
  ['>1ms  <4KiB', 'duration or size'],
  ['#42', 'a command’s id'],
  ['-kind:marker', 'leave out'],
]

/** A term that matches exactly this name, whatever it holds. */
export const exactTerm = (field: TextField, text: string): string => `${field}="${text.replace(/["\\]/g, '\\$&')}"`

const termPattern =
  /(?<minus>-(?=\S))?(?:(?<sign>[<>]=?)\s*(?<amount>[\d.]+|$)\s*(?<unit>\S*)|(?:(?<field>name|queue|device|buffer|region|kind|is)(?<joint>[:=]))?(?:"(?<quoted>(?:\\.|[^"\\])*)"?|(?<bare>\S+)))/gis

/** A command matches when it meets every term. */
export function parseSearch(text: string): Term[] {
  return [...text.matchAll(termPattern)].map((match) => {
    const parts = match.groups as Partial<Record<string, string>>
    return { ...conditionOf(parts), negated: parts.minus !== undefined }
  })
}

function conditionOf({ sign, amount, unit, field, joint, quoted, bare }: Partial<Record<string, string>>): Condition {
  if (sign) return boundOf(sign, amount ? Number(amount) : NaN, unit!.toLowerCase())
  const text = quoted?.replace(/\\(.)/gs, '$1') ?? bare!
  const key = field?.toLowerCase()
  if (key === 'kind') return { type: 'kind', kind: kindNames.indexOf(oneOf(kindNames, key, text)) }
  if (key === 'is') return { type: 'trait', trait: oneOf(traits, key, text) }
  if (!key && bare && /^#\d+$/.test(bare)) return { type: 'id', id: Number(bare.slice(1)) }
  return { type: 'text', field: key ? oneOf(textFields, key, key) : 'any', text, whole: joint === '=' }
}

function oneOf<Word extends string>(words: readonly Word[], key: string, text: string): Word {
  const word = words.find((each) => each === text.toLowerCase())
  if (!word) throw new InputError(`After ${key}: write one of ${words.join(', ')}.`)
  return word
}

function boundOf(sign: string, amount: number, unit: string): Condition {
  const scale = timeUnits.get(unit) ?? sizeUnits.get(unit)
  if (!scale || Number.isNaN(amount)) {
    throw new InputError(`After ${sign} write a duration or a size with its unit, such as 1.5ms or 64KiB.`)
  }
  // Durations and sizes are whole numbers, so a strict bound is the next one.
  const bound = Math.round(amount * scale)
  const step = sign.length === 1 ? 1 : 0
  const range = sign[0] === '>' ? { least: bound + step, most: Infinity } : { least: 0, most: bound - step }
  return { type: timeUnits.has(unit) ? 'duration' : 'size', ...range }
}
