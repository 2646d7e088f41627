import { readFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { figuresOf } from '../../src/core/analysis/figures/figures.ts'
import { Timing } from '../../src/core/trace/model.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { readRunFile } from '../support/files.ts'
import { examplePath, exampleTrace } from '../support/examples.ts'
import { csvOf, fileWith, namesOf, traceOf } from './support.ts'
import { sourceOf } from '../../src/core/trace/source.ts'

const clean = readFileSync(examplePath('h100-three-queues-pinned.csv'), 'utf8')
const [header, ...rows] = clean.trimEnd().split('\n')
const minimal = 'queue,kind,start_ns,end_ns\n'

describe.each([
  ['one-queue-pinned', 45226752, 14684480, 30324512, 0, 217760, 'serial'],
  ['out-of-order-pinned', 45246112, 14688384, 30345984, 0, 211744, 'serial'],
  ['three-queues-blocking', 45584960, 14708288, 30334944, 0, 541728, 'serial'],
  ['three-queues-pageable', 186584736, 14687616, 171740896, 0, 156224, 'serial'],
  ['three-queues-pinned', 25927712, 14778336, 25375072, 14229536, 3840, 'overlapped'],
  ['spin-post-out-of-order', 291114272, 291113024, 0, 0, 1248, 'not-applicable'],
  ['spin-post-two-queues', 32000, 32000, 0, 0, 0, 'not-applicable'],
])('the H100 trace %s', (name, spanNs, computeNs, transferNs, overlapNs, idleNs, verdict) => {
  test('has exactly the known figures', async () => {
    const trace = await exampleTrace(`h100-${name}.csv`)
    expect(figuresOf(sourceOf(trace), wholeRun)).toMatchObject([
      { spanNs, computeNs, transferNs, overlapNs, idleNs, verdict },
    ])
  })

  test('exports byte for byte', async () => {
    expect(csvOf(await exampleTrace(`h100-${name}.csv`))).toBe(readFileSync(examplePath(`h100-${name}.csv`), 'utf8'))
  })
})

test.each([
  ['a byte order mark and CRLF', `\uFEFF${clean.replaceAll('\n', '\r\n')}`],
  ['old Mac line ends', clean.replaceAll('\n', '\r')],
  ['semicolons after a sep line', `sep=;\n${clean.replaceAll(',', ';')}`],
  ['UTF-16 with tabs', Buffer.from(`\uFEFF${clean.replaceAll(',', '\t')}`, 'utf16le')],
  ['every field quoted', [header, ...rows].map((row) => `"${row.replaceAll(',', '","')}"`).join('\r\n')],
  ['a title, blank rows and capitals', `My "run\n\n${header.toUpperCase()}\n${rows.join('\n,,,\n')}\n\n`],
  ['rows sorted another way', [header, ...rows.toReversed()].join('\n')],
  ['a repeated header', [header, ...rows.toSpliced(5, 0, header)].join('\n')],
  ['grouped digits', clean.replace(/\d{8,}/g, (digits) => `"${BigInt(digits).toLocaleString('en-US')}"`)],
  ['a queue number as a decimal', clean.replace(',1,in-order', ',1.0,in-order')],
  ['times in microseconds', clean.replaceAll('_ns', ' (µs)').replace(/(\d{8,})(\d{3})/g, '$1.$2')],
  [
    'milliseconds with a decimal comma',
    clean
      .replaceAll(',', ';')
      .replaceAll('_ns', '_ms')
      .replace(/(\d{5,})(\d{6})/g, '$1,$2'),
  ],
  ['a helper column in another unit', [`${header},start_ms`, ...rows.map((row) => `${row},1`)].join('\n')],
  ['gzip', gzipSync(clean)],
])('a file with %s reads like the clean one', async (_, content) => {
  expect(csvOf(await traceOf(content))).toBe(clean)
})

test.each([
  [clean.replace('1798909109486447392', '1.79891E+18'), /Line 2: end_ns is "1.79891E\+18": a spreadsheet has rounded/],
  [clean.replace('1798909109486447392', '1.7989091094864474e+18'), /Line 2: .*rounded/],
  [clean.replace(/(\d{15})\d{4}/g, '$10000'), /rounded the timestamps to 15 digits/],
  [`${minimal}0,kernel,1,2\n0,kernal,3,4`, /Line 3: kind is "kernal"\. It must be one of: kernel, write/],
  [`${minimal}0,kernel,1.234,2`, /Line 2: start_ns is "1.234", which is not a plain whole number/],
  [clean.replace('1798909109486447392', '1.79890910948645E+018'), /Line 2: .*a spreadsheet has rounded/],
  ['queue;kind;start_us;end_us\n0;kernel;1.234;2', /Line 2: start_ns is "1.234", which may or may not be a decimal/],
  [Buffer.from(`${minimal}é,write,1,5\nè,kernel,3,9`, 'latin1'), /not UTF-8 .* save it as "CSV UTF-8"/],
  [gzipSync(clean).subarray(0, -200), /damaged or cut short/],
  [`${minimal}0,kernel,-1,2`, /Line 2: start_ns is "-1"/],
  [`${minimal}0,kernel,1,18446744073709551616`, /does not fit in 64 bits/],
  [`${minimal}"a\nb",kernel,1,2\n0,kernel,1`, /Line 4: The row has 3 fields, but the header has 4/],
  [`${minimal}0,kernel,1,2\n"0,kernel,1,2\n0,kernel,1,2\n`, /Line 3: A quoted field is not closed/],
  ['queue,kind,start_ns\n0,kernel,1', /Line 1: The header lacks end_ns/],
  [`id,${minimal}7,0,kernel,1,2\n7,0,kernel,3,4`, /Two commands have the id 7/],
  [`id,waits_on,${minimal}0,1,0,kernel,1,2\n1,,0,kernel,3,4`, /Command 0 waits on command 1, which was not enqueued/],
  [minimal, /a header but no commands/],
  ['', /The file is empty/],
  ['hello', /not a .qscope file, a Chrome trace, or a CSV file/],
])('a bad file is refused with its cause (%#)', async (content, message) => {
  await expect(traceOf(content)).rejects.toMatchObject({ name: 'InputError', message: expect.stringMatching(message) })
})

test.each([
  ['start_ns,end_ns', '"1,000","1,009,000"', 1000n, 1009000n],
  ['start_us,end_us', '1.234,"1,234"', 1234n, 1234000n],
  ['Start [ms],End [ms]', '1e-4,"1,234.5"', 100n, 1234500000n],
  ['start_s,end_sec', '0.30000000000000004,0.6999999999999999', 300000000n, 700000000n],
])('the columns %s read %s', async (titles, cells, start, end) => {
  const { raw } = await traceOf(`queue,kind,${titles}\n0,kernel,${cells}`)
  expect([raw.start[0], raw.end[0]]).toEqual([start, end])
})

test('four columns are enough, and the run says what is missing', async () => {
  const trace = await traceOf(`${minimal}up,write,0,100\nrun,kernel,50,150\nrun,kernel,,\n`)
  expect(figuresOf(sourceOf(trace), wholeRun)).toMatchObject([{ spanNs: 150, overlapNs: 50, untimedCommands: 1 }])
  expect(trace.commands.timing[2]).toBe(Timing.unprofiled)
  expect(trace.notes).toEqual([expect.stringMatching(/no buffers, flushes, wait lists, host times, or queue order/)])
  expect((await traceOf(csvOf(trace))).has.waitLists).toBe(false)
})

test('the added columns survive a round trip', async () => {
  const text = [
    `${header},device_id,process,thread,region,measured,direction,status`,
    '0,GPU,0,in-order,write,w,8,false,pinned,u0,10,20,,,100,200,,a,11,main,,,to-device,complete',
    '1,GPU,1,in-order,kernel,k,,,,0,30,40,,,200,300,,b,11,helper,loop,true,none,complete',
    '2,GPU,2,out-of-order,map,m,8,true,,,50,,,,,,,b,12,other,loop,true,none,-5',
    '3,GPU,2,out-of-order,marker,m,,,,1 2,60,70,,,,,,b,12,other,end,false,none,queued\n',
  ].join('\n')
  const trace = await traceOf(text)
  expect(trace.devices).toHaveLength(2)
  expect(trace.regions[0]).toMatchObject({ name: 'loop', measured: true, firstCommand: 1, endCommand: 3 })
  expect(csvOf(trace)).toBe(text)
})

test('each repetition becomes a trace', async () => {
  const { repetitions } = await readRunFile(fileWith(`repetition,${minimal}1,0,kernel,5,9\n0,0,kernel,1,2\n`))
  expect(repetitions.map(({ trace }) => trace.endNs)).toEqual([1, 4])
})

test('a range exports its own commands, and waits on the others stay unknown', async () => {
  const trace = await exampleTrace('h100-three-queues-pinned.csv')
  const part = await traceOf(csvOf(trace, { type: 'range', startNs: 10e6, endNs: 12e6 }))
  expect(part.commands.length).toBeLessThan(10)
  expect(part.notes.join()).toMatch(/Wait lists name \d+ commands that the file does not hold/)
})

test('any 64-bit timestamp survives digit for digit', async () => {
  const nearSeconds = fc
    .tuple(fc.bigInt(1n, 18446744072n), fc.bigInt(-3000n, 3000n))
    .map(([s, ns]) => s * 10n ** 9n + ns)
  const values = await fc.sample(fc.oneof(fc.bigInt(0n, 2n ** 64n - 1n), nearSeconds), 20_000)
  const trace = await traceOf(minimal + values.map((value) => `0,kernel,${value},1`).join('\n'))
  expect([...trace.raw.start]).toEqual(values)
  const exported = csvOf(trace).trimEnd().split('\n').slice(1)
  expect(exported.map((row) => row.split(',').at(-3))).toEqual(values.map(String))
})

test('names come back unchanged and never start a formula', async () => {
  const unit = fc.constantFrom(...'=+-@\'",;\t\n aé核')
  const names = (await fc.sample(fc.string({ unit, minLength: 1 }), 2000)).map((name) => name.trim() || 'k')
  const trace = await traceOf(minimal + '0,kernel,1,2\n'.repeat(names.length))
  const named = {
    ...trace,
    strings: ['', ...names],
    commands: { ...trace.commands, name: Uint32Array.from(names, (_, i) => i + 1) },
  }
  const text = csvOf(named)
  expect(namesOf(await traceOf(text))).toEqual(names)
  expect(text).not.toMatch(/,kernel,"?[=+\-@]/)
})
