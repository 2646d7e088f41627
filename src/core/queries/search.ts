import { CommandFlag, isTransfer, Kind, kindNames, MemoryType, Timing, type Trace } from '../trace/model.ts'
import { memoryName } from '../trace/names.ts'
import { blocksOf } from './blocks.ts'
import { lastAnswer } from './last-answer.ts'
import { directionWords, parseSearch, type Condition, type Trait } from './search-terms.ts'

export interface Matches {
  /** 1 for each command that matches. Shared between callers: do not write to it. */
  readonly mask: Uint8Array
  readonly count: number
}

type Bounds = Extract<Condition, { least: number }>
type TextCondition = Extract<Condition, { type: 'text' }>

/** The commands that meet every term of `text`: all of them when it is blank. A malformed term is an `InputError`. */
export const matchCommands = lastAnswer((trace: Trace, text: string): Matches => {
  const { length } = trace.commands
  const everything: Matches = { mask: new Uint8Array(length).fill(1), count: length }
  return parseSearch(text).reduce((matches, term) => {
    const hits = new Uint8Array(length)
    mark(trace, term, hits)
    return narrowed(matches, hits, term.negated)
  }, everything)
})

/** The matches that are among `hits`, or are not. The result takes over `hits` as its mask. */
export function narrowed({ mask }: Matches, hits: Uint8Array, negated = false): Matches {
  const flip = Number(negated)
  let count = 0
  for (let command = 0; command < mask.length; command++)
    count += hits[command] = mask[command] & (hits[command] ^ flip)
  return { mask: hits, count }
}

/** Text is compared once for each distinct value; commands then only look their value up. */
function markBy(hits: Uint8Array, column: Uint8Array | Uint32Array, values: number, test: (value: number) => boolean) {
  const passes = new Uint8Array(values).map((_, value) => Number(test(value)))
  if (!passes.includes(1)) return
  for (let command = 0; command < hits.length; command++) hits[command] |= passes[column[command]]
}

function mark(trace: Trace, condition: Condition, hits: Uint8Array): void {
  switch (condition.type) {
    case 'text':
      return markText(trace, condition, hits)
    case 'trait':
      return markTrait(trace, condition.trait, hits)
    case 'kind':
      return markBy(hits, trace.commands.kind, kindNames.length, (kind) => kind === condition.kind)
    case 'id':
      return void hits.fill(1, condition.id, condition.id + 1)
    case 'size':
    case 'duration':
      for (const { first, rows } of blocksOf(trace.commands)) {
        if (condition.type === 'size') markSizes(hits.subarray(first), rows.bytes, condition)
        else markDurations(hits.subarray(first), rows.startNs, rows.endNs, condition)
      }
  }
}

// Without branches: which commands pass is as good as random.

function markSizes(hits: Uint8Array, bytes: Float64Array, { least, most }: Bounds): void {
  for (let row = 0; row < bytes.length; row++) hits[row] = +(bytes[row] >= least) & +(bytes[row] <= most)
}

function markDurations(hits: Uint8Array, startNs: Float64Array, endNs: Float64Array, { least, most }: Bounds): void {
  for (let row = 0; row < startNs.length; row++) {
    const ns = endNs[row] - startNs[row]
    hits[row] = +(ns >= least) & +(ns <= most)
  }
}

function markTrait({ commands }: Trace, trait: Trait, hits: Uint8Array): void {
  const byteValues = 256
  switch (trait) {
    case 'blocking':
    case 'pinned':
    case 'pageable':
      return markBy(hits, commands.flags, byteValues, (flags) => (flags & CommandFlag[trait]) !== 0)
    case 'untimed':
      return markBy(hits, commands.timing, byteValues, (timing) => timing !== Timing.timed)
    case 'failed':
      return markBy(hits, commands.timing, byteValues, (timing) => timing === Timing.failed)
    case 'transfer':
      return markBy(hits, commands.kind, byteValues, isTransfer)
    default: {
      const { kind, direction } = commands
      const wanted = directionWords.indexOf(trait)
      for (let command = 0; command < hits.length; command++) {
        if (direction[command] === wanted && isTransfer(kind[command])) hits[command] = 1
      }
    }
  }
}

function markText(trace: Trace, { field, text, whole }: TextCondition, hits: Uint8Array): void {
  const { commands, strings, queues, devices, regions } = trace
  const lowered = text.toLowerCase()
  const fits = (name: string) => (whole ? name === text : name.toLowerCase().includes(lowered))
  const any = field === 'any'
  if (any || field === 'name') markBy(hits, commands.name, strings.length, (name) => fits(strings[name]))
  if (any || field === 'queue') markBy(hits, commands.queue, queues.length, (queue) => fits(queues[queue].name))
  // As a part of a word, "map" would find every unmap, and "e" nearly everything.
  if (any && Object.hasOwn(Kind, lowered)) {
    markBy(hits, commands.kind, kindNames.length, (kind) => kindNames[kind] === lowered)
  }
  if (any) markUsers(trace, hits, (memory) => trace.memories.name[memory] !== 0 && fits(memoryName(trace, memory)))
  if (field === 'buffer') markUsers(trace, hits, (memory) => fits(memoryName(trace, memory)))
  if (field === 'device')
    markBy(hits, commands.queue, queues.length, (queue) => fits(devices[queues[queue].device].name))
  if (field === 'region') {
    for (const region of regions) if (fits(region.name)) hits.fill(1, region.firstCommand, region.endCommand)
  }
}

/** A buffer's users include those of its sub-buffers. */
function markUsers(trace: Trace, hits: Uint8Array, test: (memory: number) => boolean): void {
  const { type, root, length } = trace.memories
  const named = new Uint8Array(length).map((_, memory) => Number(type[memory] !== MemoryType.host && test(memory)))
  if (!named.includes(1)) return
  const passes = named.map((own, memory) => own | named[root[memory]])
  const { accessesEnd } = trace.commands
  const { memory } = trace.accesses
  for (let command = 0, access = 0; command < hits.length; command++) {
    for (; access < accessesEnd[command]; access++) hits[command] |= passes[memory[access]]
  }
}
