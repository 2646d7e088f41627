import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { ingestIntoMemory } from '../../src/main/record/ingest/ingest.ts'
import {
  Api,
  EnqueueFlag,
  RangeStep,
  RecordType,
  streamMagic,
  streamVersion,
} from '../../src/main/record/stream/format.ts'
import { fieldsOf } from '../../src/main/record/stream/layout.ts'

const halves = (low, high) => BigInt(low >>> 0) | (BigInt(high >>> 0) << 32n)

function text(strings) {
  const bytes = Buffer.from(strings.map((string) => `${string}\0`).join(''))
  const padded = new Uint8Array(Math.ceil(bytes.length / 8) * 8)
  padded.set(bytes)
  return [strings.length, ...new BigUint64Array(padded.buffer)]
}

/** Writes one process's record stream the slow, obvious way: calls by name, with the fields that `apis` lists. */
export class TestStream {
  words = []
  /** The host's clock. A call without `enter` and `exit` starts now and takes 100 ns. */
  now = 1_000_000
  pid

  constructor(pid = 1) {
    this.pid = pid
  }

  record(type, words, api = 0) {
    this.words.push(halves(8 + words.length * 8, RecordType[type] | (api << 16)))
    for (const word of words) this.words.push(BigInt(word))
    return this
  }

  /**
   * Besides the API's fields: `thread`, `error`, `enter`, `exit` (0 leaves the call open), `result`, `site` and `paused`; for an
   * enqueue also `queue`, `waits`, `blocking`, `eventTaken` and `skipped`.
   */
  call(api, fields = {}) {
    const { thread = this.pid, error = 0, enter = this.now, exit = enter + 100, result = 0, site = 0 } = fields
    const { queue, waits = [], blocking, eventTaken, skipped } = fields
    const flags =
      (blocking ? EnqueueFlag.blocking : 0) |
      (eventTaken ? EnqueueFlag.eventTaken : 0) |
      (skipped ? EnqueueFlag.skipped : 0)
    const head = api.startsWith('clEnqueue') ? [queue, flags, waits.length, ...waits] : []
    const own = fieldsOf(api).flatMap(({ name, words }) => {
      const given = [fields[name] ?? []].flat()
      return words === 0 ? given : Array.from({ length: words }, (_, i) => given[i] ?? 0)
    })
    this.now = Math.max(this.now, enter, exit)
    return this.record(
      fields.paused ? 'pausedCall' : 'call',
      [halves(thread, error), enter, exit, result, site, ...head, ...own],
      Api[api],
    )
  }

  return({ thread = this.pid, error = 0, exit = this.now + 100, result = 0, pointer = undefined } = {}) {
    this.now = Math.max(this.now, exit)
    return this.record('return', [halves(thread, error), exit, result, ...(pointer ? [pointer] : [])])
  }

  times(event, { status = 0, ...stamps }) {
    const values = ['queued', 'submit', 'start', 'end', 'complete'].map((name) => stamps[name])
    const given = values.reduce((mask, value, bit) => (value === undefined ? mask : mask | (1 << bit)), 0)
    return this.record('times', [event, halves(status, given), ...values.map((value) => value ?? 0)])
  }

  /** A record of these words and then these strings. */
  text(type, words, ...strings) {
    return this.record(type, [...words, ...text(strings)])
  }

  /** A `process`, `thread`, `device`, `label` or `site` record. */
  describe(type, subject, fields) {
    return this.record(type, [subject, ...text(Object.entries(fields).flat())])
  }

  /** Parameters as they are declared: `global const float* input`, `local float* scratch`, `uint count`. */
  kernel(handle, name, parameters = []) {
    const fields = parameters.flatMap((declaration) => {
      const words = declaration.split(' ')
      const has = (word) => words.includes(word)
      const image = words.at(-2).startsWith('image')
      const space = has('global') || image ? 4507 : has('local') ? 4508 : has('constant') ? 4509 : 4510
      const access = has('read_only') ? 4512 : has('write_only') ? 4513 : 4515
      return [words.at(-1), words.at(-2), space, access, (has('const') ? 1 : 0) | (has('volatile') ? 4 : 0)]
    })
    return this.record('kernel', [handle, ...text([name, ...fields])])
  }

  beginRegion(name, { thread = this.pid, time = this.now, measured = false } = {}) {
    return this.record('regionBegin', [thread, time, Number(measured), ...text([name])])
  }

  endRegion({ thread = this.pid, time = this.now } = {}) {
    return this.record('regionEnd', [thread, time])
  }

  /** What a program does through NVTX. `key` is a domain's number, or a started range's. */
  range(step, name = undefined, { thread = this.pid, key = 0, domain = '' } = {}) {
    const names = text(name === undefined ? [] : [name, domain])
    return this.record('range', [halves(thread, RangeStep[step]), (this.now += 100), key, ...names])
  }

  notice(flags, ...sentences) {
    return this.record('notice', [flags, ...text(sentences)])
  }

  bytes() {
    const body = BigUint64Array.from([halves(streamVersion, this.pid), ...this.words])
    return Buffer.concat([Buffer.from(streamMagic), Buffer.from(body.buffer)])
  }
}

/** The trace of some `TestStream`s or byte buffers, through the real ingest. `stoppedAt` is a host time. */
export function ingested(streams, stoppedAt = undefined, rowsInBlock = undefined) {
  const folder = mkdtempSync(join(tmpdir(), 'queuescope-stream-'))
  try {
    for (const [i, stream] of [streams].flat().entries())
      writeFileSync(join(folder, `${i}.qsr`), stream.bytes?.() ?? stream)
    return ingestIntoMemory(folder, stoppedAt === undefined ? undefined : BigInt(stoppedAt), rowsInBlock)
  } finally {
    rmSync(folder, { recursive: true })
  }
}
