import { readFileSync } from 'node:fs'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { figuresOf } from '../../src/core/analysis/figures/figures.ts'
import { CommandFlag, Kind, Role } from '../../src/core/trace/model.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { EventStream } from '../../src/main/library/formats/chrome/event-stream.ts'
import { examplePath, exampleTrace } from '../support/examples.ts'
import { chromeOf, figures, namesOf, traceOf } from './support.ts'
import { sourceOf } from '../../src/core/trace/source.ts'

const intercepted = readFileSync(examplePath('h200-intercept-layer.json'), 'utf8')
const isOnDevice = (event) => event.ph === 'X' && !Number.isInteger(event.tid)

/** The recorded trace with each device event written as another of the layer's modes writes it. */
const inMode = (rewrite) =>
  `[\n${JSON.parse(intercepted)
    .flatMap((event, index) => (isOnDevice(event) ? rewrite(event, index) : JSON.stringify(event)))
    .join(',\n')}\n]`

const stages = (event, tid) =>
  [
    ['Queued', event.ts - 3, 2],
    ['Submitted', event.ts - 1, 1],
    ['Execution', event.ts, event.dur],
  ].map(
    ([stage, ts, dur]) =>
      `{"ph":"X","pid":955,"tid":${tid},"name":"${event.name} (${stage})","ts":${ts},"dur":${dur},"cname":"x","args":{"id":${event.args.id}}}`,
  )

describe('the intercept layer', () => {
  test('its H200 trace has 520 commands on 18 queues', async () => {
    const trace = await traceOf(intercepted)
    expect([trace.commands.length, trace.queues.length]).toEqual([520, 18])
    expect(trace.devices).toMatchObject([{ name: 'NVIDIA H200', type: 'gpu' }])
    expect(trace.queues.filter(({ order }) => order === 'out-of-order')).toHaveLength(2)
    expect(namesOf(trace).slice(0, 3)).toEqual(['clEnqueueWriteBuffer', 'work', 'clEnqueueReadBuffer'])
    expect([...trace.commands.kind.subarray(0, 3)]).toEqual([Kind.write, Kind.kernel, Kind.read])
    expect(trace.commands.bytes[0]).toBe(67108864)
    expect(trace.commands.flags.filter((flags) => flags & CommandFlag.blocking)).toHaveLength(50)
    expect(trace.calls.role.filter((role) => role === Role.enqueue)).toHaveLength(520)
    expect(figuresOf(sourceOf(trace), wholeRun)[0].impossibleNs).toBeGreaterThan(0)
    expect(trace.notes.join()).toMatch(/no device times for 10 enqueue calls/)
  })

  test('in stages, queues 1 and 10 stay apart and the waiting times are kept', async () => {
    const trace = await traceOf(inMode((event, index) => stages(event, `${index}.${Math.floor(event.tid)}`)))
    const plain = await traceOf(intercepted)
    expect([trace.queues, trace.commands.queue, figures(trace)]).toEqual([
      plain.queues,
      plain.commands.queue,
      figures(plain),
    ])
    const { queuedNs, submitNs, startNs } = trace.commands
    expect([startNs[9] - queuedNs[9], startNs[9] - submitNs[9]]).toEqual([3000, 1000])
  })

  test.each([
    ['per kernel', (event) => JSON.stringify({ ...event, tid: event.name })],
    ['per kernel in stages', (event) => stages(event, `"${event.name}"`)],
  ])('%s, lanes are names', async (_, rewrite) => {
    const trace = await traceOf(inMode(rewrite))
    const { computeNs, transferNs } = figures(await traceOf(intercepted))[0]
    expect(trace.commands.length).toBe(520)
    expect(figures(trace)).toMatchObject([{ name: 'NVIDIA H200', computeNs, transferNs }])
    expect(trace.notes.join()).toMatch(/each lane is a name/)
  })

  test('numbers written as strings read the same', async () => {
    const quoted = intercepted.replace(/("(?:pid|tid|ts|dur|id)"):([\d.]+)/g, '$1:"$2"')
    expect(await traceOf(quoted)).toEqual(await traceOf(intercepted))
  })

  test('host calls alone open too', async () => {
    const trace = await traceOf(inMode(() => []))
    expect([trace.commands.length, trace.calls.length > 3000]).toEqual([0, true])
  })

  test.each([0, 30])('a killed program leaves a file that opens (%i more characters)', async (more) => {
    const trace = await traceOf(intercepted.slice(0, intercepted.indexOf('{"ph":"M","name":"clintercept_eof') + more))
    expect(trace.commands.length).toBe(520)
    expect(trace.notes[0]).toMatch(/ends early/)
  })
})

describe('our own trace', () => {
  test.each(['h100-three-queues-blocking.csv', 'h100-spin-post-two-queues.csv', 'h200-intercept-layer.json'])(
    'of %s reads back with the same commands',
    async (name) => {
      const trace = await exampleTrace(name)
      const back = await traceOf(chromeOf(trace))
      for (const part of ['devices', 'queues', 'threads', 'waits', 'has', 'endNs'])
        expect(back[part]).toEqual(trace[part])
      expect({ ...back.commands, name: namesOf(back) }).toEqual({ ...trace.commands, name: namesOf(trace) })
      expect({ ...back.calls, name: namesOf(back, 'calls') }).toEqual({ ...trace.calls, name: namesOf(trace, 'calls') })
    },
  )

  test('reads whole after another tool has sorted its events by time', async () => {
    const trace = await exampleTrace('h200-intercept-layer.json')
    const sorted = JSON.parse(chromeOf(trace)).traceEvents.sort((a, b) => a.ts - b.ts)
    const back = await traceOf(JSON.stringify(sorted, null, 2))
    expect([figures(back), back.calls.length]).toEqual([figures(trace), trace.calls.length])
  })

  test('names its tracks, draws each wait, and never overlaps slices on a track', async () => {
    const trace = await traceOf(
      'id,waits_on,queue,kind,start_ns,end_ns,region\n0,,a,write,0,900,r\n1,,a,kernel,100,1500,r\n2,0 1,b,read,1500,2000,\n3,,b,read,,,',
    )
    const { traceEvents } = JSON.parse(chromeOf(trace))
    const tracks = traceEvents.filter(({ name }) => name === 'thread_name').map(({ args }) => args.name)
    expect(tracks).toEqual(['a', 'a (2)', 'b', 'host regions', 'host'])
    expect(traceEvents.filter(({ ph }) => ph !== 'M').map(({ ph, ts }) => `${ph} ${ts}`)).toEqual([
      'X 0',
      'X 0',
      'X 0.1',
      'X 1.5',
      'i 0',
      's 0.899',
      'f 1.5',
      's 1.499',
      'f 1.5',
    ])
    const back = await traceOf(chromeOf(trace))
    expect([back.regions, figures(back)]).toEqual([trace.regions, figures(trace)])
  })
})

describe('any other trace', () => {
  test('opens as lanes without a verdict, and says what it skipped', async () => {
    const at = (ph, ts, more = {}) => ({ ph, pid: 1, tid: 2, name: ph, ts: 1.7e15 + ts, ...more })
    const traceEvents = [
      { ph: 'M', name: 'thread_name', pid: 1, tid: 2, args: { name: 'Main' } },
      at('B', 1),
      at('X', 2, { dur: 3 }),
      at('E', 9),
      at('b', 4, { cat: 'io', id: 1 }),
      at('e', 6, { cat: 'io', id: 1, name: 'b' }),
      at('C', 7),
      at('B', 20),
    ]
    const trace = await traceOf(JSON.stringify({ other: [{ traceEvents: [1] }], traceEvents, more: [{}, {}] }, null, 2))
    expect(trace.queues.map(({ name }) => name)).toEqual(['Main', 'io (async)'])
    expect([...trace.commands.startNs, ...trace.commands.endNs]).toEqual([0, 1000, 3000, 8000, 4000, 5000])
    expect(figures(trace)[0].verdict).toBe('unknown')
    expect(trace.notes.join()).toMatch(/Skipped 1 event without.*Skipped 1 event of other types/)
    expect(figures(await traceOf(chromeOf(trace)))[0].verdict).toBe('unknown')
  })

  test('gets a verdict when its categories tell kernels from transfers', async () => {
    const trace = await traceOf(
      JSON.stringify([
        { ph: 'X', pid: 0, tid: 7, cat: 'kernel', name: 'gemm', ts: -5, dur: 10 },
        { ph: 'X', pid: 0, tid: 8, cat: 'gpu_memcpy', name: 'Memcpy HtoD', ts: -4, dur: 8, args: { bytes: 64 } },
        { ph: 'X', pid: 9, tid: 9, cat: 'cpu_op', name: 'matmul', ts: -9, dur: 1 },
      ]),
    )
    expect(figures(trace)).toMatchObject([{ verdict: 'overlapped', toDeviceNs: 8000 }])
    expect(namesOf(trace, 'calls')).toEqual(['matmul'])
  })
})

test.each([
  [intercepted.replace('"ts":105848.009', '"ts":105848.009.'), /Line 10 \(event 9\): This event is not valid JSON/],
  [intercepted.replace('"clGetDeviceIDs"', '"clGetDeviceIDs'), /Line 9 \(event 8\): This event is not valid JSON/],
  [intercepted.replace('"dur":0.763}', '"dur":0.763'), /Line 9 \(event 8\)/],
  [`${intercepted}[]`, /Text follows the end/],
  ['{"name":"a package"}', /not a Chrome trace/],
  ['[{"ph":"i","ts":1}]', /no events with a start and a duration/],
  ['[{},\nnull,{}]', /Line 2 \(event 2\): This is not a trace event/],
])('a bad file is refused with its cause (%#)', async (content, message) => {
  await expect(traceOf(content)).rejects.toMatchObject({ name: 'InputError', message: expect.stringMatching(message) })
})

test('the stream gives what JSON.parse gives, wherever the chunks and the file end', async () => {
  const text = fc.string({ unit: fc.constantFrom('},{', ']', '"', '\\', '[', 'a', '\n') })
  const event = fc.record({ name: text, args: fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant([{}, {}])) })
  const layout = fc.record({ wrapped: fc.boolean(), indent: fc.nat(1), size: fc.integer({ min: 1, max: 90 }) })
  await fc.assert(
    fc.property(fc.array(event), layout, fc.nat(), (events, { wrapped, indent, size }, cut) => {
      const json = JSON.stringify(wrapped ? { traceEvents: events, after: [{}, {}] } : events, null, indent)
      const read = (length) => {
        const seen = []
        const stream = new EventStream({ add: (item) => seen.push(item) })
        for (let at = 0; at < length; at += size) stream.write(json.slice(at, Math.min(at + size, length)))
        return { closed: stream.end(), seen }
      }
      const expected = JSON.parse(JSON.stringify(events))
      expect(read(json.length)).toEqual({ closed: true, seen: expected })
      const { seen } = read(Math.max(cut % json.length, json.indexOf('[') + 1))
      expect(seen).toEqual(expected.slice(0, seen.length))
    }),
    { numRuns: 500 },
  )
})
