// The file of findings that `check` accepts. It names a place by what survives an edit elsewhere: the file's name, the
// function and the text of the line, but never the line's number.
import { readFile, stat } from 'node:fs/promises'
import { z } from 'zod'
import { InputError, messageOf } from '../../core/errors.ts'
import type { FindingPlace, Spot } from '../../core/queries/finding-places.ts'
import { fileRefusal } from '../library/formats/refusal.ts'
import { writeWhole } from '../library/formats/write-whole.ts'

const version = 1
const largestBytes = 32 << 20

const optionalText = z.string().optional()
const spotSchema = z.strictObject({ what: z.string(), file: optionalText, function: optionalText, code: optionalText })
const entrySchema = z.strictObject({
  rule: z.string(),
  at: z.array(spotSchema),
  /** How many lines read alike. */
  count: z.int().min(1).optional(),
})
const fileSchema = z.strictObject({ version: z.literal(version), accepted: z.array(entrySchema) })

export type AcceptedEntry = z.infer<typeof entrySchema>

/** Formatting and a comment at the end change no line. */
const bareCode = (code = '') => code.replace(/(\/\/|\s#).*$|\/\*.*?\*\/|\s+?/g, '')

const keyOf = (rule: string, at: readonly Spot[], withCode: boolean): string =>
  [
    rule,
    ...at.map((spot) => JSON.stringify([spot.what, spot.file, spot.function, withCode && bareCode(spot.code)])).sort(),
  ].join('\n')

const lacksCode = (at: readonly Spot[]) => at.some(({ file, code }) => file && code === undefined)

/** Hands out each entry to as many places as it counts. */
export class Acceptance {
  readonly #entries: Map<string, { key: string; lacksCode: boolean; left: number; used: boolean }[]>
  readonly #judged = new Map<string, boolean>()

  constructor(entries: readonly AcceptedEntry[]) {
    const alike = Map.groupBy(entries, ({ rule, at }) => keyOf(rule, at, false))
    const open = ({ rule, at, count = 1 }: AcceptedEntry) => ({
      key: keyOf(rule, at, true),
      lacksCode: lacksCode(at),
      left: count,
      used: false,
    })
    this.#entries = new Map(Array.from(alike, ([key, group]) => [key, group.map(open)]))
  }

  accepts({ rule, at, identity }: FindingPlace): boolean {
    if (this.#judged.has(identity)) return this.#judged.get(identity)!
    const key = keyOf(rule, at, true)
    const free = this.#entries.get(keyOf(rule, at, false))?.filter(({ left }) => left > 0) ?? []
    // The text is unknown where the sources were not at hand, and then the function has to do.
    const entry = free.find((each) => each.key === key) ?? free.find((each) => each.lacksCode || lacksCode(at))
    if (entry) Object.assign(entry, { left: entry.left - 1, used: true })
    this.#judged.set(identity, entry !== undefined)
    return entry !== undefined
  }

  get unusedCount(): number {
    return [...this.#entries.values()].flat().filter(({ used }) => !used).length
  }
}

/** In an order that depends on nothing but their text, so that the file changes only when they do. */
export function entriesFor(places: readonly FindingPlace[]): AcceptedEntry[] {
  const distinct = new Map(places.map((place) => [place.identity, place])).values()
  return [...Map.groupBy(distinct, ({ rule, at }) => keyOf(rule, at, true))]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, [{ rule, at }, ...alike]]) => ({ rule, at: [...at], ...(alike.length && { count: alike.length + 1 }) }))
}

export const writeAccepted = (path: string, accepted: readonly AcceptedEntry[]): Promise<void> =>
  writeWhole(path, `${JSON.stringify({ version, accepted }, null, 2)}\n`)

async function readText(path: string): Promise<string | null> {
  try {
    return (await stat(path)).size > largestBytes ? null : await readFile(path, 'utf8')
  } catch (error) {
    throw fileRefusal('read', path, error)
  }
}

export async function readAccepted(path: string): Promise<AcceptedEntry[]> {
  const refusal = (reason: string) =>
    new InputError(`${path} is not a file of accepted findings: ${reason}. "check --write-accepted" writes one.`)
  const text = await readText(path)
  if (text === null) throw refusal('it is larger than 32 MiB')
  if (/^<{7} /m.test(text)) throw refusal('it has an unresolved merge conflict')
  let value: { version?: unknown } | null
  try {
    value = JSON.parse(text.trim())
  } catch (error) {
    throw refusal(`it is not JSON (${messageOf(error)})`)
  }
  if (typeof value?.version === 'number' && value.version > version) {
    throw new InputError(`${path} was written by a newer Queuescope. Upgrade to read it.`)
  }
  const { success, data, error } = fileSchema.safeParse(value)
  if (success) return data.accepted
  const [{ path: field, message }] = error.issues
  throw refusal(field.length > 0 ? `its field "${field.join('.')}" is wrong (${message})` : message)
}
