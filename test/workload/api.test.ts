import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { readLaunch } from '../../src/core/trace/launch.ts'
import { CommandFlag, kindNames, Role } from '../../src/core/trace/model.ts'
import { siteName } from '../../src/core/trace/names.ts'
import { bench, column, runtimes, useEnvironment } from './support.ts'
import { wholeTrace } from '../../src/core/trace/source.ts'

const failedChecks = (run) => run.checks.filter(({ passed }) => !passed)
const waitsOf = ({ commands, waits }, command) =>
  Array.from(waits.event.subarray(command === 0 ? 0 : commands.waitsEnd[command - 1], commands.waitsEnd[command]))

describe.each(Object.keys(runtimes))('under %s', (runtime) => {
  test('every kind of command does its work and is recorded with five timestamps', async () => {
    useEnvironment({ QUEUESCOPE_NODE: runtimes[runtime]() })
    const { run, trace, findings } = await bench().run(`
      console.log(process.versions.electron ? 'Electron' : 'Node')
      const queue = cl.queue('main'), other = cl.queue('other', { outOfOrder: true })
      const [a, b] = ['a', 'b'].map((name) => cl.buffer(name, Int32Array, 128))
      const pinned = cl.hostMemory(Int32Array, 128, { pinned: true }).fill((i) => i)
      const pageable = cl.hostMemory(Int32Array, 128)
      const gate = cl.userEvent()
      queue.write(a, pinned, { after: [gate, undefined] })
      queue.fill(b, [7, 8])
      queue.run(cl.build('k.cl').kernel('add'), { args: [a, b, 1000], global: 32, offset: 8, local: 8 })
      const copied = queue.copy(a, b.subBuffer('tail', 64, 64), { sourceOffset: 1, length: 64 })
      queue.flush()
      cl.check('held back', ['queued', 'submitted'].includes(copied.status()))
      gate.set()
      other.barrier({ after: [copied] })
      await other.read(b, pageable, { blocking: true })
      cl.check('read', pageable, (i) => (i >= 64 ? i - 63 : i >= 8 && i < 40 ? i + 1000 : 7 + (i % 2)))
      const mapping = await queue.map(a, { offset: 4, length: 4, blocking: true })
      cl.check('mapped', mapping, [4, 5, 6, 7])
      mapping.set([-1, -2], 1)
      queue.unmap(mapping)
      const later = queue.map(a, { access: 'read', length: 8 })
      await cl.wait(later.event)
      cl.check('written through the map', later.part(4), [4, -1, -2, 7])
      queue.unmap(later)
      const marker = queue.marker({ after: [copied] })
      await queue.finish()
      cl.check('complete', marker.status() === 'complete')
      b.release()`)

    expect([run.status, run.error, run.output]).toEqual(['complete', undefined, `${runtime}\n`])
    expect([run.checks.length, failedChecks(run)]).toEqual([5, []])
    expect(
      column(trace.commands, 'kind')
        .map((kind) => kindNames[kind])
        .join(' '),
    ).toBe('map write fill kernel copy barrier read map unmap map unmap marker')
    expect(new Set(column(trace.raw, 'given'))).toEqual(new Set([127]))
    expect(trace.commands.flags[1] & CommandFlag.pinned).toBeTruthy()
    expect(trace.commands.flags[6]).toBe(CommandFlag.pageable | CommandFlag.blocking)
    // The marker's event was released long before, and is in its list all the same.
    expect([1, 5, 11].map((command) => waitsOf(trace, command))).toEqual([[~0], [4], [4]])
    expect(readLaunch(trace, trace.commands.detail[3])).toMatchObject({ offset: [8], global: [32], local: [8] })
    expect(trace.queues.map(({ name, order }) => `${name} ${order}`)).toEqual(['main in-order', 'other out-of-order'])
    expect(findings.filter(({ severity }) => severity === 'error')).toEqual([])
    expect(Object.keys(run.sources)).toEqual(['w.ts', 'k.cl'])
  })

  test('a blocking call holds only its own thread', async () => {
    useEnvironment({ QUEUESCOPE_NODE: runtimes[runtime]() })
    const { run, trace } = await bench().run(`
      const queue = cl.queue('main'), buffer = cl.buffer('b', Int32Array, 4), gate = cl.userEvent()
      const host = new Int32Array(4)
      queue.fill(buffer, 9, { after: [gate] })
      await Promise.all([
        cl.thread('reader', () => queue.read(buffer, host, { blocking: true })),
        cl.thread('opener', async () => { await cl.sleep(20); gate.set() }),
      ])
      cl.check('read', host, () => 9)`)
    expect([run.status, run.error]).toEqual(['complete', undefined])
    const { calls, threads, commands } = trace
    const [read, set] = [commands.call[1], column(calls, 'role').indexOf(Role.setUserEvent)]
    expect([read, set].map((call) => threads[calls.thread[call]].name)).toEqual(['reader', 'opener'])
    expect(calls.enterNs[read]).toBeLessThan(calls.enterNs[set])
    expect(calls.exitNs[read]).toBeGreaterThan(calls.enterNs[set])
  })
})

test('arguments are converted by their declared types', async () => {
  const source = `typedef struct { int a; float b; } pair;
    kernel void echo(global double *out, char c, ushort s, uint u, long l, float f, double d, int3 v, float2 w, pair p,
                     local int *scratch, global const int *none, constant uchar *bytes) {
      scratch[3] = 5;
      double all[] = { c, s, u, l % 1000, f, d, v.x, v.z, w.y, p.a, p.b, scratch[3], none == 0, get_global_id(2) };
      for (int i = 0; i < 14; i++) out[i] = all[i];
    }`
  const { run } = await bench().run(
    `const queue = cl.queue('q'), out = cl.buffer('out', Float64Array, 14), host = new Float64Array(14)
    const pair = Int32Array.of(-4, new Int32Array(Float32Array.of(0.25).buffer)[0])
    const args = [out, -128, 65535, 2 ** 32 - 1, 2n ** 62n + 1n, 0.5, 0.1, [1, 2, -3], [4, 5.5], pair, cl.local(Int32Array, 4), null, out]
    queue.run(cl.build('echo.cl').kernel('echo'), { args, global: [1, 1, 1], offset: [0, 0, 6] })
    await queue.read(out, host, { blocking: true })
    cl.check('echoed', host, [-128, 65535, 2 ** 32 - 1, 905, 0.5, 0.1, 1, -3, 5.5, -4, 0.25, 5, 1, 6])`,
    { files: { 'echo.cl': source } },
  )
  expect([run.status, run.error]).toEqual(['complete', undefined])
})

test('rectangles move the elements that three plain loops would', async () => {
  const triple = (min, max) => fc.array(fc.integer({ min, max }), { minLength: 3, maxLength: 3 })
  const layout = fc.record({
    origin: triple(0, 2),
    rowPitch: fc.integer({ min: 6, max: 8 }),
    rows: fc.integer({ min: 6, max: 7 }),
  })
  const cases = await fc.sample(fc.record({ region: triple(1, 4), from: layout, to: layout }), 25)
  const { run } = await bench().run(`
    const queue = cl.queue('q'), [a, b] = ['a', 'b'].map((name) => cl.buffer(name, Int16Array, 400))
    const ramp = Int16Array.from({ length: 400 }, (_, i) => i + 1)
    for (const { region, ...sides } of ${JSON.stringify(await Array.fromAsync(cases))}) {
      const [from, to] = [sides.from, sides.to].map(({ rows, ...side }) => ({ ...side, slicePitch: rows * side.rowPitch }))
      const at = ({ origin, rowPitch, slicePitch }, x, y, z) => origin[0] + x + (origin[1] + y) * rowPitch + (origin[2] + z) * slicePitch
      const expected = new Int16Array(400)
      for (let z = 0; z < region[2]; z++) for (let y = 0; y < region[1]; y++) for (let x = 0; x < region[0]; x++) {
        expected[at(to, x, y, z)] = ramp[at(from, x, y, z)]
      }
      const [read, written, copied] = [0, 1, 2].map(() => new Int16Array(400))
      queue.write(a, ramp)
      await queue.readRect(a, read, { region, buffer: from, host: to, blocking: true })
      queue.fill(b, 0)
      queue.writeRect(b, ramp, { region, host: from, buffer: to })
      queue.read(b, written)
      queue.fill(b, 0)
      queue.copyRect(a, b, { region, source: from, target: to })
      await queue.read(b, copied, { blocking: true })
      for (const [name, got] of Object.entries({ read, written, copied })) cl.check(name, got, expected)
    }`)
  expect([run.error, run.checks.map(({ name }) => name)]).toEqual([undefined, ['read', 'written', 'copied']])
})

test('measured repetitions get source lines from the warm-up, until they take another path', async () => {
  const { library, run } = bench()
  const made = await run(
    [
      `const queue = cl.queue('q'), buffer = cl.buffer('b', Int32Array, 4)`,
      `queue.fill(buffer, 1)`,
      `if (++count === 3) queue.marker()`,
      `await cl.region('work', () => queue.fill(buffer, 2), { measured: true })`,
    ].join('\n'),
    { top: 'let count = 0; ', warmup: 1, repeat: 2 },
  )
  const sites = made.run.repetitions.map(({ index }) => {
    const trace = wholeTrace(library.source(made.run.id, index))
    return column(trace.commands, 'call').map((call) => siteName(trace, call))
  })
  expect(sites).toEqual([
    ['w.ts:3', 'w.ts:5'],
    ['w.ts:3', null, null],
  ])
  expect(made.run.commandCount).toBe(1)
})

test('a workload can use two devices', async () => {
  useEnvironment({ POCL_DEVICES: 'pthread pthread' })
  const body = `const buffer = cl.buffer('b', Int32Array, 4), host = new Int32Array(4)
    const [first, second] = cl.devices.map((device, i) => cl.queue('q' + i, { device }))
    const filled = first.fill(buffer, 3)
    first.flush()
    await second.read(buffer, host, { after: [filled], blocking: true })
    cl.check('crossed', host, () => 3)`
  const { run } = bench()
  const made = await run(body, { top: 'export const deviceCount = 2; ', device: 'cpu' })
  expect([made.run.error, made.trace.queues.map(({ device }) => device)]).toEqual([undefined, [0, 1]])
  await expect(run(body, { top: 'export const deviceCount = 3; ', device: 'cpu' })).rejects.toThrow(
    /needs 3 devices, and .* has 2/,
  )
})

test('many commands, with the watchdog at work among them, all arrive in order and timed', async () => {
  const { run, trace } = await bench().run(`
    const queue = cl.queue('q'), buffer = cl.buffer('b', Uint8Array, 256)
    const until = Date.now() + 300
    for (let i = 0; i < 30000 || (Date.now() < until && i < 300000); i++) {
      // Nothing else refers to this array.
      queue.write(buffer, new Uint8Array(1 + (i % 251)).fill(i))
      if (i % 20000 === 19999) await queue.finish()
    }`)
  expect([run.status, run.error, trace.notes]).toEqual(['complete', undefined, []])
  const { commands, raw } = trace
  expect(commands.length).toBeGreaterThanOrEqual(30000)
  expect(column(commands, 'bytes').findIndex((bytes, i) => bytes !== 1 + (i % 251))).toBe(-1)
  expect(new Set(column(raw, 'given'))).toEqual(new Set([127]))
  expect(column(raw, 'start').findIndex((start, i) => i > 0 && start < raw.end[i - 1])).toBe(-1)
})

test("the profiler's effect is measured on unprofiled repetitions, which are not stored", async () => {
  const { run } = await bench().runNamed('ping-pong', {
    params: { cells: 64, steps: 4 },
    warmup: 1,
    repeat: 2,
    measureOverhead: true,
  })
  expect([run.status, run.repetitions.length]).toEqual(['complete', 2])
  expect(run.overhead.profiledNs).toEqual(run.repetitions.map(({ wallNs }) => wallNs))
  expect(run.overhead.unprofiledNs.map((ns) => ns > 0)).toEqual([true, true])
})
