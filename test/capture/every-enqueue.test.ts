// scripts/test-drivers repeats this file on other drivers.
import { expect, test } from 'vitest'
import { firstOf } from '../../src/core/columns/table.ts'
import { readLaunch } from '../../src/core/trace/launch.ts'
import { Access, MemoryType, Role, Status } from '../../src/core/trace/model.ts'
import { capture, namesOf, programs, rulesOf, timedCount } from './support.ts'

const compile = programs()

/** Such as "clEnqueueCopyBuffer 300 r 0[8,308) w 1[24,324)". Memories are counted without the host's. */
function commandLines(trace) {
  const { commands, accesses, memories } = trace
  const objects = [...memories.type.keys()].filter((memory) => memories.type[memory] !== MemoryType.host)
  return namesOf(trace, 'commands').map((name, command) => {
    const touched = []
    for (let at = firstOf(commands.accessesEnd, command); at < commands.accessesEnd[command]; at++) {
      const mode = (accesses.mode[at] & Access.read ? 'r' : '') + (accesses.mode[at] & Access.write ? 'w' : '')
      const object = objects.indexOf(accesses.memory[at])
      const [begin, end] = [accesses.begin[at], accesses.end[at]]
      touched.push(object < 0 ? `${mode} host(${end - begin})` : `${mode} ${object}[${begin},${end})`)
    }
    return [name, ...(commands.bytes[command] >= 0 ? [commands.bytes[command]] : []), ...touched].join(' ')
  })
}

const everyEnqueue = [
  'clEnqueueWriteBuffer 100 w 0[16,116) r host(100)',
  'clEnqueueReadBuffer 200 r 0[32,232) w host(200)',
  'clEnqueueCopyBuffer 300 r 0[8,308) w 1[24,324)',
  'clEnqueueFillBuffer 400 w 1[40,440)',
  'clEnqueueWriteBufferRect 12 w 0[66,198) r host(20)',
  'clEnqueueReadBufferRect 12 r 0[34,102) w host(20)',
  'clEnqueueCopyBufferRect 12 r 0[18,54) w 1[0,260)',
  'clEnqueueMapBuffer 500 r 1[64,564)',
  'clEnqueueUnmapMemObject 0 r 1[64,564)',
  'clEnqueueMigrateMemObjects 12288 r 0[0,4096) r 1[0,8192)',
  'clEnqueueWriteImage 48 w 3[72,216) r host(48)',
  'clEnqueueReadImage 48 r 3[72,216) w host(48)',
  'clEnqueueFillImage 48 w 4[0,80)',
  'clEnqueueCopyImage 48 r 3[72,216) w 4[0,80)',
  'clEnqueueCopyImageToBuffer 48 r 3[72,216) w 0[128,176)',
  'clEnqueueCopyBufferToImage 48 w 4[0,80) r 0[256,304)',
  'clEnqueueMapImage 48 w 3[72,216)',
  'clEnqueueUnmapMemObject 48 w 3[72,216)',
  'add r 0[0,4096) rw 2[1024,1536)',
  'clEnqueueNativeKernel',
  'clEnqueueSVMMemFill 512 w 5[0,512)',
  'clEnqueueSVMMemcpy 256 r 5[4,260) w 6[8,264)',
  'clEnqueueSVMMap 128 r 6[0,128)',
  'clEnqueueSVMUnmap 0 r 6[0,128)',
  'clEnqueueSVMMigrateMem 2112 r 5[0,64) r 6[0,2048)',
  'add r 5[0,1024) rw 6[0,2048)',
  'clEnqueueSVMFree w 5[0,1024)',
  'clEnqueueMarker',
  'clEnqueueMarkerWithWaitList',
  'clEnqueueBarrier',
  'clEnqueueBarrierWithWaitList',
]

test('every enqueue of core OpenCL, with its ranges', async () => {
  const { run, trace, summary } = await capture([compile('every-enqueue')])
  expect(run.status, run.output).toBe('complete')
  const lacking = run.output?.split('\n') ?? []
  expect(commandLines(trace)).toEqual(everyEnqueue.filter((line) => !lacking.includes(line)))
  expect(new Set(trace.commands.status)).toEqual(new Set([Status.complete]))
  // Only clEnqueueBarrier, which has no event, goes untimed.
  expect(timedCount(trace)).toBe(trace.commands.length - 1)
  expect(trace.has.everyCall).toBe(true)
  expect(rulesOf(summary, 'error')).toEqual([])

  const launch = readLaunch(trace, trace.commands.detail[namesOf(trace, 'commands').indexOf('add')])
  expect(launch).toMatchObject({ offset: [4, 0], global: [8, 2], local: [4, 1] })
  expect(launch.signature.parameters).toEqual([
    { name: 'in', type: 'int*', space: 'global', access: 'read' },
    { name: 'out', type: 'int*', space: 'global', access: 'read-write' },
    { name: 'amount', type: 'int', space: 'private', access: 'read-write' },
  ])
  expect(launch.arguments[2]).toEqual({ type: 'value', bytes: Uint8Array.of(7, 0, 0, 0) })
})

test('wait lists name commands by creation, though handles are recycled', async () => {
  const { trace } = await capture([compile('stamps')])
  expect(Array.from(trace.waits.event)).toEqual([...Array(600).keys()].filter((command) => command % 3 !== 2))
  expect(trace.queues.map(({ order }) => order)).toEqual(['in-order', 'out-of-order'])
  const count = (role) => trace.calls.role.filter((one) => one === role).length
  expect([count(Role.flush), count(Role.build), count(Role.setArgument)]).toEqual([400, 1, 3])
})

test('a pipeline on one queue is serial, and one on three is free of faults', async () => {
  const serial = await capture([compile('pipeline'), 'serial', '1', '4', '12'])
  expect(serial.summary.devices[0].verdict).toBe('serial')
  const { run, summary } = await capture([compile('pipeline'), 'overlap', '1', '4', '12'])
  expect(run.output).toMatch(/correct/)
  expect(rulesOf(summary, 'error')).toEqual([])
})
