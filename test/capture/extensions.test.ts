import { describe, expect, test } from 'vitest'
import { commandBufferTests, detailsOf, runner, usmTests } from './extension-cases.ts'
import { namesOf, programs, timedCount } from './support.ts'

const compile = programs()
const layer = (more = {}) => ({ OPENCL_LAYERS: compile('extensions-layer', ['-shared', '-fPIC']), ...more })

describe('command buffers', () => {
  commandBufferTests(compile, () => ({}))

  test('an unknown revision is passed through, with the times of its calls', async () => {
    const run = runner(compile, 'command-buffers', () => layer({ LATER_REVISION: '1' }))
    const { trace, summary, failures } = await run('across_queues')
    expect(namesOf(trace, 'commands')).toEqual(Array(3).fill('clEnqueueReadBuffer'))
    expect(namesOf(trace, 'calls').filter((name) => name === 'clEnqueueCommandBufferKHR')).toHaveLength(3)
    expect(summary.headline).toMatch(/^Commands are missing: Queuescope does not record clEnqueueCommandBufferKHR\./)
    expect(failures).toEqual([expect.stringContaining('could not be ruled out')])
  })
})

describe('USM', () => usmTests(compile, layer))

describe('objects that other APIs share', () => {
  const run = runner(compile, 'interop', layer)

  test.each([
    ['gl_buffer', 'GLObjects', 256],
    ['gl_texture', 'GLObjects', 128],
    ['egl', 'EGLObjectsKHR', 128],
    ['va', 'VA_APIMediaSurfacesINTEL', 128],
    ['external', 'ExternalMemObjectsKHR', 256],
  ])('%s is acquired and released by timed commands that its users must follow', async (api, objects, bytes) => {
    const { trace, failures } = await run(api)
    expect(failures).toEqual([])
    const [acquire, read, release] = detailsOf(trace)
    expect([acquire.name, release.name]).toEqual([`clEnqueueAcquire${objects}`, `clEnqueueRelease${objects}`])
    expect([acquire.memory[0].size, read.bytes, timedCount(trace)]).toEqual([bytes, bytes, 3])
    expect((await run(api, 'racing')).failures).toContain('buffer-race')
  })

  test('a wait for a semaphore follows its signal', async () => {
    const { trace, failures } = await run('semaphores')
    expect([failures, timedCount(trace)]).toEqual([[], 5])
    expect(detailsOf(trace)[3].waits.links).toEqual([{ command: 2, name: 'clEnqueueSignalSemaphoresKHR #2' }])
    expect((await run('semaphores', 'racing')).failures).toEqual(['buffer-race'])
  })
})
