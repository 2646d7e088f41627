import { describe, expect, test } from 'vitest'
import { Notice } from '../../src/main/record/stream/format.ts'
import { MiB } from '../support/simulate.ts'
import { faultsOf, grades } from './faults.ts'

/** Runs `program` with two in-order queues, an out-of-order one and two buffers. */
const faults = (program, options = {}) =>
  faultsOf((cl) => {
    const [first, second, loose] = [cl.queue('first'), cl.queue('second'), cl.queue('loose', { outOfOrder: true })]
    program({ cl, first, second, loose, a: cl.buffer('a', { filled: true }), b: cl.buffer('b', { filled: true }) })
  }, options)

describe('races', () => {
  test('a blocking read on an out-of-order queue, with no wait for the kernel before it', () => {
    const [race, ...others] = faults(({ loose, a, b }) => {
      loose.run('scale', { reads: [a], writes: [b], line: 10 })
      loose.read(b, { blocking: true, line: 11 })
    })
    expect(others).toEqual([])
    expect(race).toMatchObject({ rule: 'buffer-race', severity: 'warning', count: 1, commands: [0, 1] })
    expect(race.message).toMatchInlineSnapshot(
      `"Read #1 (queue "loose", main.c:11) reads "b" (all 1 MiB), which kernel "scale" #0 (queue "loose", main.c:10) may write, and nothing in OpenCL orders them: a race (read after write) unless the kernel only reads that argument; they did run together."`,
    )
    expect(race.fix).toMatchInlineSnapshot(
      `"Put the event of kernel "scale" #0 in the wait list of read #1. If the kernel only reads it, declare the argument const or create the buffer with CL_MEM_READ_ONLY."`,
    )
  })

  test('the same is an error when the buffer is write-only, since the write is then certain', () => {
    const found = faults(({ cl, loose }) => {
      const output = cl.buffer('output', { writeOnly: true })
      loose.run('make', { writes: [output] })
      loose.read(output, { blocking: true })
    })
    expect(grades(found)).toEqual(['error buffer-race'])
  })

  test('a pooled buffer is overwritten while an earlier kernel may still read it, and it never strikes', () => {
    const found = faults(({ cl, first, second, a, b }) => {
      for (let i = 0; i < 5; i++) {
        const sent = first.write(a, { line: 20 })
        first.flush()
        second.run('use', { reads: [a], writes: [b], after: [sent], line: 22 })
        cl.sleep(10)
      }
      second.finish()
    })
    expect(found).toMatchObject([{ rule: 'buffer-race', severity: 'error', count: 4 }])
    expect(found[0].message).toMatchInlineSnapshot(
      `"Write #2 (queue "first", main.c:20) writes "a" (all 1 MiB), which kernel "use" #1 (queue "second", main.c:22) reads, and nothing in OpenCL orders them (write after read); they did not run together this time."`,
    )
    expect(found[0].fix).toMatchInlineSnapshot(
      `"Put the event of kernel "use" #1 in the wait list of write #2, and call clFlush on queue "second"; or write to a second buffer."`,
    )
  })

  test('a kernel that spins on a flag is not told to be waited for', () => {
    const [race] = faults(({ cl, first, second, a, b }) => {
      for (const [queue, name, log] of [
        [first, 'spin', b],
        [second, 'post', cl.buffer('c')],
      ]) {
        const kernel = cl.kernel(name, ['volatile global int* flag', 'global int* log'])
        cl.setArgument(kernel, 0, a)
        cl.setArgument(kernel, 1, log)
        queue.launch(kernel)
      }
    })
    expect(race.severity).toBe('warning')
    expect(race.message).toContain('promises neither that two kernels run together')
    expect(race.fix).toMatch(/^If kernel "spin" #0 loops until kernel "post" #1 sets a flag, it may never end/)
  })

  test('names the bytes that two transfers share', () => {
    const [race] = faults(({ first, second, a }) => {
      first.write(a, { offset: 0, size: 3000 })
      second.fill(a, { offset: 2000, size: 3000 })
    })
    expect(race.severity).toBe('error')
    expect(race.message).toContain('"a" (bytes 2,000 to 3,000)')
    expect(race.message).toContain('write after write')
  })

  test('finds a race through a sub-buffer', () => {
    const [race] = faults(({ cl, first, second, a }) => {
      first.write(a)
      second.run('use', { reads: [cl.subBuffer('half', a, MiB / 2, MiB / 2)] })
    })
    expect(race.severity).toBe('error')
    expect(race.message).toContain('"half" (all 512 KiB, shared with "a")')
  })

  test('a doubtful kernel between two transfers does not hide their certain race', () => {
    const found = faults(({ first, second, a }) => {
      first.write(a, { size: 100 })
      first.run('step', { writes: [a] })
      second.read(a, { size: 100 })
    })
    expect(grades(found)).toEqual(['error buffer-race', 'note buffer-race'])
    expect(found[0].commands).toEqual([0, 2])
  })

  test('two reads into the same host memory', () => {
    const found = faults(({ cl, first, second, a, b }) => {
      const host = cl.hostMemory()
      first.read(a, { host })
      second.read(b, { host: host + MiB / 2 })
    })
    expect(grades(found)).toEqual(['error host-memory-race'])
    expect(found[0].message).toContain('512 KiB of host memory')
  })

  test('two buffers that use the same host memory', () => {
    const found = faults(({ cl, first, second }) => {
      const useHost = cl.hostMemory()
      first.fill(cl.buffer('one', { useHost }))
      second.run('use', { reads: [cl.buffer('other', { useHost })] })
    })
    expect(grades(found)).toEqual(['error host-memory-race'])
  })

  test.each([
    ['a marker holds nothing back', ({ loose }) => loose.marker()],
    ['a barrier with a list follows only that list', ({ loose, b }) => loose.barrier({ after: [loose.fill(b)] })],
    ['a blocking read says nothing of unrelated commands', ({ loose, b }) => loose.read(b, { blocking: true })],
    ['a flush orders nothing', ({ loose }) => loose.flush()],
    ['finishing another queue orders nothing', ({ first }) => first.finish()],
  ])('%s', (_, between) => {
    const found = faults((objects) => {
      objects.loose.write(objects.a)
      between(objects)
      objects.loose.read(objects.a)
    })
    expect(grades(found)).toEqual(['error buffer-race'])
  })
})

describe('grades', () => {
  test.each([
    ['part of the buffer is transferred', { size: 100 }, {}],
    ['the launch has an offset', {}, { offset: 64 }],
  ])('a race with a kernel is a note when %s', (_, transfer, launch) => {
    const found = faults(({ first, second, a }) => {
      first.write(a, transfer)
      second.run('use', { reads: [a], ...launch })
    })
    expect(grades(found)).toEqual(['note buffer-race'])
  })

  test('two kernels that share an input which is not const are a note', () => {
    const found = faults(({ cl, first, second, a, b }) => {
      first.run('blur', { writes: [a, b] })
      second.run('edges', { writes: [a, cl.buffer('c')] })
    })
    expect(grades(found)).toEqual(['note buffer-race'])
  })

  test.each([
    ['it is all that one can write', ({ first, a }) => first.run('make', { writes: [a] }) && a],
    [
      'nothing else has filled it',
      ({ cl, first, b }) => {
        const empty = cl.buffer('empty')
        first.run('make', { writes: [empty, b] })
        return empty
      },
    ],
    ['the host reads it back', ({ first, a, b }) => first.read(a) && first.run('make', { writes: [a, b] }) && a],
  ])('two kernels on one buffer are a warning when %s', (_, make) => {
    const found = faults((objects) => objects.second.run('use', { reads: [make(objects)] }))
    expect(grades(found)).toEqual(['warning buffer-race'])
  })

  test('a race between two threads rests on their having no lock', () => {
    const found = faults(({ cl, first, second, a }) => {
      for (let i = 0; i < 3; i++) {
        cl.thread('fast', () => first.write(a, { blocking: true }))
        cl.thread('slow', () => second.read(a, { blocking: true }))
      }
    })
    expect(new Set(grades(found))).toEqual(new Set(['warning buffer-race']))
    expect(found[0].message).toMatchInlineSnapshot(
      `"Read #1 (queue "second") from thread "slow" reads "a" (all 1 MiB), which write #0 (queue "first") from thread "fast" writes, and nothing in OpenCL orders them: a race (read after write) unless the program's own locks do; they did not run together this time."`,
    )
  })

  test('a callback may have told the thread that enqueues both', () => {
    const found = faults(({ cl, first, second, a, b }) => {
      cl.callback(first.write(a))
      second.read(a)
      cl.callback(first.write(b))
    })
    expect(grades(found)).toEqual(['warning buffer-race'])
  })

  test('setting up, starting a worker and joining it is a note', () => {
    const found = faults(({ cl, first, second, a }) => {
      first.write(a)
      first.finish()
      cl.thread('worker', () => {
        second.run('step', { writes: [a] })
        second.finish()
      })
      first.read(a, { blocking: true })
    })
    expect(grades(found)).toEqual(['note buffer-race'])
  })

  test('nothing is certain once calls went unrecorded', () => {
    const found = faults(({ cl, first, second, a }) => {
      cl.stream.notice(Notice.incomplete)
      first.write(a)
      second.read(a)
    })
    expect(grades(found)).toEqual(['note buffer-race'])
  })

  test('order by polling is a note of its own, and no race', () => {
    const found = faults(({ cl, first, second, a }) => {
      const sent = first.write(a)
      first.flush()
      cl.poll(sent)
      second.read(a)
    })
    expect(found).toMatchObject([{ rule: 'polling-only', severity: 'note', commands: [0, 1] }])
  })

  test('order by a blocking write alone is a note on portability, and no race', () => {
    const found = faults(({ first, second, a }) => {
      first.write(a, { blocking: true })
      second.read(a)
    })
    expect(grades(found)).toEqual(['note blocking-write-only'])
  })
})

describe('correct patterns', () => {
  const patterns = {
    'one in-order queue': ({ first, a }) => [first.write(a), first.run('step', { writes: [a] }), first.read(a)],
    clFinish: ({ loose, second, a }) => [loose.write(a), loose.finish(), second.read(a)],
    clWaitForEvents: ({ cl, first, second, a }) => [cl.wait([first.write(a)]), second.read(a)],
    'a blocking read': ({ first, second, a, b }) => [first.write(a), first.read(b, { blocking: true }), second.read(a)],
    'a barrier': ({ loose, a }) => [loose.write(a), loose.barrier(), loose.read(a)],
    'a marker that is waited for': ({ loose, a }) => [loose.write(a), loose.read(a, { after: [loose.marker()] })],
    'a chain of events': ({ first, second, loose, a, b }) =>
      second.read(a, { after: [loose.fill(b, { after: [first.write(a)] })] }),
    'a callback that enqueues': ({ cl, first, second, a }) => cl.callback(first.write(a), () => second.read(a)),
    'a user event that is set after a wait for a later command': ({ cl, first, second, a }) => {
      const gate = cl.userEvent()
      second.read(a, { after: [gate] })
      cl.wait([first.write(a)])
      gate.set()
      cl.release(gate)
    },
    'a user event that a callback sets': ({ cl, first, second, a }) => {
      const gate = cl.userEvent()
      second.read(a, { after: [gate] })
      cl.callback(first.write(a), () => gate.set())
      cl.release(gate)
    },
    'disjoint sub-buffers': ({ cl, first, second, a }) => {
      first.run('step', { writes: [cl.subBuffer('low', a, 0, MiB / 2)] })
      second.run('step', { writes: [cl.subBuffer('high', a, MiB / 2, MiB / 2)] })
    },
    'disjoint ranges': ({ first, second, a }) => [first.write(a, { size: 64 }), second.write(a, { offset: 64 })],
    'tiles side by side': ({ cl, first, second, a }) => {
      const host = cl.hostMemory()
      for (const [i, queue] of [first, second].entries()) {
        const tile = {
          origin: [512 * i],
          hostOrigin: [512 * i],
          region: [512, 64, 1],
          pitch: [1024],
          hostPitch: [1024],
        }
        queue.enqueue('clEnqueueReadBufferRect', 'from device', { memory: a.handle, host, ...tile })
      }
    },
    'a shared const input': ({ cl, first, second, a, b }) => {
      first.run('blur', { reads: [a], writes: [b] })
      second.run('edges', { reads: [a], writes: [cl.buffer('c')] })
    },
    'a shared read-only buffer': ({ cl, first, second }) => {
      const table = cl.buffer('table', { readOnly: true })
      for (const queue of [first, second]) queue.run('look up', { writes: [table, cl.buffer('')] })
    },
    'pinned staging memory': ({ first, second, a, b }) => {
      const host = first.pinnedMemory()
      first.write(a, { host })
      second.read(b, { host: host + MiB })
    },
    'recycled handles': ({ cl, first, second, a }) => {
      const sent = first.write(a)
      cl.call('clReleaseMemObject', { memory: a.handle })
      second.write(cl.buffer('new', { handle: a.handle }), { result: sent.handle })
      first.finish()
    },
  }
  test.each(Object.keys(patterns))('%s raises nothing', (name) => expect(faults(patterns[name])).toEqual([]))

  test.each([
    ['global offset', (i) => ({ offset: (i * MiB) / 16 })],
    ['an argument', (i) => ({ values: [i] })],
  ])('one buffer chunked by %s is a note at most', (_, part) => {
    const found = faults(({ first, second, a }) => {
      for (let i = 0; i < 4; i++) {
        const queue = i % 2 ? first : second
        const chunk = { offset: (i * MiB) / 4, size: MiB / 4 }
        queue.write(a, chunk)
        queue.run('step', { writes: [a], global: MiB / 16, ...part(i) })
        queue.read(a, chunk)
      }
    })
    expect(grades(found)).toEqual(['note buffer-race'])
  })

  test('so are two launches that each fill half of a buffer, chosen by an argument', () => {
    const found = faults(({ first, second, a }) => {
      for (const [i, queue] of [first, second].entries())
        queue.run('half', { writes: [a], values: [i], global: MiB / 8 })
      second.finish()
      first.read(a)
    })
    expect(grades(found)).toEqual(['note buffer-race'])
  })
})

describe('mapped-buffer-use', () => {
  const whileMapped = (rights, use, part = {}) =>
    faults((objects) => {
      const mapping = objects.first.map(objects.a, rights, { blocking: true, line: 5, ...part })
      use(objects)
      objects.first.unmap(mapping)
      objects.first.write(objects.a)
    })

  test('a kernel writes a buffer that is still mapped for reading', () => {
    const found = whileMapped('read', ({ first, a }) => first.run('step', { writes: [a], line: 6 }))
    expect(found).toMatchObject([{ rule: 'mapped-buffer-use', severity: 'warning', commands: [0, 1] }])
    expect(found[0].message).toMatchInlineSnapshot(
      `"Kernel "step" #1 (main.c:6) may write "a" while map #0 (main.c:5) still has it mapped for reading, unless the kernel only reads that argument."`,
    )
  })

  test('any use of a buffer that is mapped for writing is an error, and is reported once', () => {
    const found = whileMapped('write', ({ second, a }) => second.run('use', { reads: [a] }))
    expect(grades(found).filter((grade) => grade.startsWith('error mapped'))).toHaveLength(1)
    expect(found.filter(({ rule, commands }) => rule === 'buffer-race' && commands.includes(2))).toEqual([])
  })

  test('other bytes of a mapped buffer are a warning', () => {
    const found = whileMapped('write', ({ first, a }) => first.fill(a, { offset: 4096 }), { size: 4096 })
    expect(grades(found)).toEqual(['warning mapped-buffer-use'])
  })

  test('reading what is mapped for reading is allowed', () => {
    expect(whileMapped('read', ({ first, a }) => first.run('use', { reads: [a] }))).toEqual([])
  })

  test('a sub-buffer beside the mapped one may be used', () => {
    const found = faults(({ cl, first, a }) => {
      first.map(cl.subBuffer('low', a, 0, 4096), 'write')
      first.fill(cl.subBuffer('high', a, 4096, 4096))
    })
    expect(found).toEqual([])
  })

  test('a use that is not ordered after the unmap is a race', () => {
    const found = faults(({ first, second, a }) => {
      first.unmap(first.map(a, 'write', { blocking: true }))
      second.run('use', { reads: [a] })
    })
    expect(grades(found)).toEqual(['error buffer-race'])
  })
})
