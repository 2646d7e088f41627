import { describe, expect, test } from 'vitest'
import { placesOf } from '../../src/core/queries/finding-places.ts'
import { withCommandIds } from '../../src/core/trace/command-ids.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { opened } from '../support/opened.ts'
import { ingested } from '../support/stream.ts'
import { copyHostPointer, MiB, ms, Program, us } from './support.ts'

/** `frame(program, index)` comes before each launch, and what it returns after it. */
function loop(frame, { frames = 40, kernelNs = ms, launch = {}, ...device } = {}) {
  const program = new Program(device)
  const kernel = program.kernel('step')
  for (let index = 0; index < frames; index++) {
    const after = frame(program, index)
    program.run(kernel, kernelNs, launch)
    after?.()
  }
  return program
}

const nearly = (ns) => expect.closeTo(ns, -Math.floor(Math.log10(ns)) + 2)

describe('repeated-build', () => {
  test('the same code in every frame is the top finding, and costs all builds but one', () => {
    const { headline, findings } = loop((program) => program.build(20 * ms))
      .open()
      .summary()
    expect(findings[0]).toMatchObject({
      rule: 'repeated-build',
      severity: 'warning',
      count: 40,
      costNs: nearly(780 * ms),
    })
    expect(headline).toContain('clBuildProgram (main.c:10)')
  })

  test('new options in every frame get a note with other advice', () => {
    const findings = loop((program, index) => program.build(20 * ms, { options: `-D N=${index}` })).findings(
      'repeated-build',
    )
    expect(findings).toMatchObject([{ severity: 'note', fix: expect.stringContaining('kernel argument') }])
  })

  test('a kernel object for each launch counts only when it is slow', () => {
    expect(loop((program) => void program.kernel('step', { ns: 400 * us })).findings('repeated-build')).toMatchObject([
      { severity: 'warning', message: expect.stringContaining('clCreateKernel') },
    ])
    expect(loop((program) => void program.kernel('step')).findings('repeated-build')).toEqual([])
  })

  test.each(
    Object.entries({
      'one build': (program, index) => void (index === 0 && program.build(900 * ms)),
      'a build for trial and one for use': (program, index) => void (index < 2 && program.build(900 * ms)),
      'many kernels, each built when first needed': (program, index) => {
        for (let i = 0; index < 3 && i < 20; i++) program.build(20 * ms, { code: `${index} ${i}` })
      },
    }),
  )('%s raises no alarm', (_, frame) => expect(loop(frame).findings('repeated-build')).toEqual([]))
})

const scratch = (size, options) => (program) => {
  const buffer = program.buffer(size, options)
  return () => program.release(buffer)
}

describe('repeated-allocation', () => {
  test('a buffer for each frame costs its calls, less the copy that reuse would need too', () => {
    const { findings } = loop(scratch(5_000_000, { ns: 4 * ms, flags: copyHostPointer }))
      .open()
      .summary()
    expect(findings).toMatchObject([
      { rule: 'repeated-allocation', severity: 'warning', count: 40, costNs: nearly(120 * ms) },
    ])
    expect(findings[0].message).toContain('clCreateBuffer (main.c:20)')
  })

  test.each([
    ['cheap allocation', scratch(MiB)],
    ['a creation that takes no longer than its copy', scratch(5_000_000, { ns: ms, flags: copyHostPointer })],
    ['one stall', (program, index) => scratch(MiB, { ns: index === 7 ? 90 * ms : us })(program)],
  ])('%s raises no alarm', (_, frame) => expect(loop(frame).findings('repeated-allocation')).toEqual([]))

  test('it follows the range', () => {
    const open = loop((program, index) => (index >= 20 ? scratch(MiB, { ns: ms })(program) : undefined)).open()
    const rulesIn = (startNs, endNs) => open.summary({ type: 'range', startNs, endNs }).findings.map(({ rule }) => rule)
    expect(rulesIn(0, 19 * ms)).not.toContain('repeated-allocation')
    expect(rulesIn(21 * ms, 60 * ms)).toContain('repeated-allocation')
  })
})

describe('memory-leak', () => {
  test('gives the count, the bytes, the line and how long the device lasts', () => {
    const [finding] = loop((program) => void program.buffer(4 * MiB)).findings('memory-leak')
    expect(finding).toMatchObject({ severity: 'warning', count: 40 })
    expect(finding.message).toMatch(/main\.c:20.*160 MiB.*4 MiB an iteration, never released.* 256 iterations/)
  })

  test('a short pipeline that releases its chunks at the end gets only a note', () => {
    const kept = []
    const program = loop((own) => void kept.push(own.buffer(64 * MiB)), { frames: 12 })
    for (const buffer of kept) program.release(buffer)
    expect(program.findings('memory-leak')).toMatchObject([{ severity: 'note', count: 12 }])
  })

  const ring = []
  test.each([
    ['a release in each frame', scratch(4 * MiB)],
    ['a pool that fills up', (program, index) => void (index < 12 && program.buffer(4 * MiB))],
    [
      'a release ten frames late',
      (program) => void (ring.push(program.buffer(MiB)) > 10 && program.release(ring.shift())),
    ],
  ])('%s raises no alarm', (_, frame) => expect(loop(frame).findings('memory-leak')).toEqual([]))
})

test.each([
  ['memory-leak', 'clCreateBuffer (main.c:20)', (program) => void program.buffer(4 * MiB)],
  ['repeated-allocation', 'clCreateBuffer (main.c:20)', (program) => program.release(program.buffer(MiB, { ns: ms }))],
  ['repeated-build', 'clBuildProgram (main.c:10)', (program) => program.build(20 * ms)],
])('%s is accepted only at its own place, %s', (name, title, frame) => {
  const run = loop(frame).open()
  const finding = run.summary().findings.find(({ rule }) => rule === name)
  expect(placesOf(run.source, undefined, finding, undefined).places).toMatchObject([{ title }])
  expect(withCommandIds({}, finding)).not.toHaveProperty('origin')
})

test.each([
  ['repeated-build', (program, index) => program.build(20 * ms, { code: `c${index}` })],
  ['repeated-allocation', (program) => program.release(program.buffer(MiB, { ns: 20 * ms }))],
])("%s counts the first iteration's call in the loop's time too", (name, frame) => {
  const [{ message }] = loop(frame, { frames: 6 }).findings(name)
  expect(message).toContain("took 120 ms of the loop's 126 ms")
})

describe('in a job of alike ranks', () => {
  const job = (frame, options) => {
    const rank = (_, PMI_RANK) => {
      const place = { host: `node${PMI_RANK}`, wallOffsetNs: 0, PMI_RANK, PMI_SIZE: 16 }
      return loop(frame, { ...options, beforeSetUp: (stream) => stream.describe('process', 0, place) }).stream
    }
    return opened(ingested(Array.from({ length: 16 }, rank)))
  }
  const build = (program) => program.build(20 * ms)

  test.each([
    ['memory-leak', (program) => void program.buffer(4 * MiB), {}],
    ['repeated-allocation', (program) => program.release(program.buffer(MiB, { ns: ms })), {}],
    ['repeated-build', build, {}],
    ['repeated-build', build, { frames: 4 }],
    ['small-launch', () => {}, { launch: { global: [2560], local: [256] } }],
  ])('%s has the figures of one rank', (name, frame, options) => {
    const figuresOf = ({ severity, message, costNs }) => ({ severity, message, costNs })
    const [alone] = loop(frame, options).findings(name)
    const { findings } = job(frame, options).summary()
    expect(findings.filter(({ rule }) => rule === name).map(figuresOf)).toEqual([figuresOf(alone)])
  })

  test('the same build is one row of the statistics', () => {
    expect(job(build).statistics(wholeRun, 'build').groups).toMatchObject([{ count: 16 * 40, kernels: ['step'] }])
  })
})

describe('small-launch', () => {
  const findingsOf = (launch, options = {}) => loop(() => {}, { launch, ...options }).findings('small-launch')

  test('ten groups on a hundred compute units cost nine tenths of the kernel', () => {
    const [finding] = findingsOf({ global: [2560], local: [256] })
    expect(finding).toMatchObject({ severity: 'warning', count: 40, costNs: 36 * ms })
    expect(finding.message).toContain("10 of the device's 100 compute units")
  })

  test('groups of eight where the driver prefers 32 cost three quarters', () => {
    expect(findingsOf({ global: [1024, 1024], local: [4, 2] })).toMatchObject([
      { costNs: 30 * ms, fix: expect.stringContaining('multiple of 32') },
    ])
  })

  test('on a CPU it is a note', () => {
    expect(findingsOf({ global: [12], local: [1] }, { type: 'cpu', computeUnits: 2 })).toMatchObject([
      { severity: 'note' },
    ])
  })

  test.each([
    ['a full launch', { global: [1 << 20], local: [256] }, {}],
    ['a size that the driver chooses', { global: [3200] }, {}],
    ['a kernel that is over at once', { global: [1] }, { kernelNs: 5 * us }],
    ['a task on an FPGA', { global: [1], local: [1] }, { type: 'accelerator' }],
  ])('%s raises no alarm', (_, launch, options) => expect(findingsOf(launch, options)).toEqual([]))
})
