import { describe, expect, test } from 'vitest'
import { MiB } from '../support/simulate.ts'
import { calibrationOf, cpu, inMs, judge, ms, pipeline } from './support.ts'

describe('pageable-memory', () => {
  const size = 7 * MiB
  const pageable =
    (options) =>
    (i, { cl }) => ({ host: cl.hostMemory(), ...options })

  test('is the cause, not the host, when a non-blocking read holds the thread', () => {
    const { warnings, losses } = judge(pipeline({ size, read: pageable({ holdsHost: true }) }))
    expect(warnings).toEqual(['pageable-memory'])
    expect(losses[0].message).toMatch(/12 transfers, such as read #2 .* held the host for 35.9 ms/)
    expect(losses[0].fix).toContain('CL_MEM_ALLOC_HOST_PTR')
  })

  test('is only a note where the transfers are hidden behind kernels anyway', () => {
    const { device, losses } = judge(pipeline({ size, write: pageable({ hostMs: 0.9 }), kernel: () => ({ ms: 3 }) }))
    expect(device.verdict).toBe('overlapped')
    expect(losses).toMatchObject([{ rule: 'pageable-memory', severity: 'note' }])
  })

  test('gives the host time that a single non-blocking upload lost', () => {
    const { losses } = judge((cl) => {
      const [queue, data] = [cl.queue(), cl.buffer('data', { size })]
      queue.write(data, { host: cl.hostMemory(), ms: 8, holdsHost: true })
      queue.run('scale', { writes: [data] })
      queue.finish()
    })
    expect(losses).toMatchObject([{ rule: 'pageable-memory', costNs: 8 * ms, commands: [0] }])
  })

  test('quotes the calibration, and charges the difference', () => {
    const program = pipeline({
      size,
      write: pageable({ ms: 1.05 }),
      kernel: () => ({ ms: 0.1 }),
      read: () => ({ ms: 0.1 }),
    })
    const { warnings, losses } = judge(program, {}, { calibration: calibrationOf() })
    expect(warnings).toEqual(['pageable-memory'])
    expect(losses[0].message).toContain('at 6.99 GB/s, where pinned reaches 52 GB/s')
    expect(inMs(losses[0].costNs)).toBe(11)
    expect(judge(program).losses).toMatchObject([{ rule: 'pageable-memory', severity: 'note', costNs: 0 }])
  })

  test('is the cause, not the driver, where pageable transfers are serialized', () => {
    const program = pipeline({ size, write: pageable(), read: pageable() })
    expect(judge(program, { oneEngine: true }).warnings).toEqual(['pageable-memory'])
  })

  test('is only a note on a CPU device', () => {
    const { losses } = judge(pipeline({ size, write: pageable() }), cpu)
    expect(losses).toMatchObject([{ rule: 'pageable-memory', severity: 'note', costNs: 0 }])
  })
})

describe('small-transfers', () => {
  const rows = (count, options) => (cl) => {
    const [queue, data] = [cl.queue(), cl.buffer('rows')]
    for (let i = 0; i < count; i++) queue.write(data, { offset: i * 256, size: 256, ms: 0.004, ...options })
    queue.run('sum', { reads: [data], writes: [cl.buffer()], ms: 0.2 })
    queue.finish()
  }

  test.each([false, true])('is the one cause, whether or not they block (%s)', (blocking) => {
    const { warnings, losses } = judge(rows(200, { blocking }), { latencyNs: 3000 }, { calibration: calibrationOf() })
    expect(warnings).toEqual(['small-transfers'])
    expect(losses[0].message).toMatch(/200 transfers of 256 B .* 64 MB\/s, where large ones reach 52 GB\/s/)
  })

  test('needs many', () => {
    expect(judge(rows(8)).losses).toEqual([])
  })
})

describe('round-trip', () => {
  const iterate = ({ hostMs = 0, elsewhere = false } = {}) =>
    judge((cl) => {
      const [queue, from, to] = [cl.queue(), cl.buffer('from'), cl.buffer('to')]
      const host = queue.pinnedMemory()
      for (let i = 0; i < 10; i++) {
        queue.write(from, { host: elsewhere ? host + MiB : host, blocking: true })
        queue.run('step', { reads: [from], writes: [to] })
        queue.read(to, { host, blocking: true })
        cl.sleep(hostMs)
      }
    })

  test('costs both transfers, and is the cause behind the blocking calls', () => {
    const { warnings, losses, headline } = iterate()
    expect(warnings).toEqual(['round-trip'])
    expect([losses[0].count, inMs(losses[0].costNs)]).toEqual([9, 18])
    expect(losses[0].message).toContain('This assumes that the host did not change the data.')
    expect(headline).toMatch(/read back only to be written.*nothing to gain/)
  })

  test('is a note where the host had time to change the data', () => {
    expect(iterate({ hostMs: 1 }).finding('round-trip').severity).toBe('note')
  })

  test.each([false, true])(
    'is no name for a bandwidth test, or one array sent again and again (kernels: %s)',
    (kernels) => {
      const { warnings } = judge((cl) => {
        const [queue, data] = [cl.queue(), cl.buffer()]
        const host = queue.pinnedMemory()
        for (let i = 0; i < 10; i++) queue.read(data, { host, blocking: true })
        for (let i = 0; i < 10; i++) {
          queue.write(data, { host, blocking: true })
          if (kernels) queue.run('step', { writes: [data] })
        }
      })
      expect(warnings).not.toContain('round-trip')
    },
  )

  test('is no name for new input in the host memory of an older result, as an allocator hands it out', () => {
    const { finding } = judge((cl) => {
      const [queue, from, to] = [cl.queue(), cl.buffer('from'), cl.buffer('to')]
      const pool = queue.pinnedMemory()
      for (let i = 0; i < 20; i++) {
        queue.write(from, { host: pool + (i % 4) * MiB, blocking: true })
        queue.run('step', { reads: [from], writes: [to] })
        queue.read(to, { host: pool + ((i + 3) % 4) * MiB, blocking: true })
      }
    })
    expect(finding('round-trip')).toBeUndefined()
  })

  test('needs the same host range', () => {
    expect(iterate({ elsewhere: true }).finding('round-trip')).toBeUndefined()
  })
})
