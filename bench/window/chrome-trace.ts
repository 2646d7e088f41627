import { appendFileSync, writeFileSync } from 'node:fs'
import { Kind, type Trace } from '../../src/core/trace/model.ts'

const meta = (name: string, tid: string, args: object) =>
  `{"ph":"M","name":"${name}","pid":1,"tid":${tid},"args":${JSON.stringify(args)}}`

const slice = (tid: string, name: string, fromNs: number, toNs: number, id: number) =>
  `,\n{"ph":"X","pid":1,"tid":${tid},"name":"${name}","ts":${(fromNs / 1000).toFixed(3)},` +
  `"dur":${((toNs - fromNs) / 1000).toFixed(3)},"args":{"id":${id}}}`

/**
 * Two events for each command: its enqueue call and its run on the device. With `intercept` they are named as Intel's
 * intercept layer names them, and so open with a verdict; without, they are any tool's slices on numbered threads.
 */
export function writeChromeTrace(path: string, trace: Trace, intercept: boolean): void {
  const { commands, calls, queues, devices, strings } = trace
  const tids = queues.map((_, queue) => `${queue + 1}${intercept ? '.1' : ''}`)
  const head = queues.map(({ name, order, device }, queue) => {
    const layers = `${order === 'in-order' ? 'IOQ' : 'OOQ'} 0x${queue + 1}.0.${device} ${devices[device].name}`
    return meta('thread_name', tids[queue], { name: intercept ? `${layers} (CL_DEVICE_TYPE_GPU)` : name })
  })
  if (intercept) head.unshift(meta('clintercept_start_time', '0', { start_time: 0 }))
  writeFileSync(path, `[\n${[...head, meta('thread_name', '1000', { name: 'Host Thread' })].join(',\n')}`)
  for (let first = 0; first < commands.length; first += 10_000) {
    let text = ''
    for (let id = first; id < Math.min(first + 10_000, commands.length); id++) {
      const [name, call] = [strings[commands.name[id]], commands.call[id]]
      const api = commands.kind[id] === Kind.kernel ? `clEnqueueNDRangeKernel( ${name} )` : name
      text += slice('1000', api, calls.enterNs[call], calls.exitNs[call], id)
      text += slice(tids[commands.queue[id]], name, commands.startNs[id], commands.endNs[id], id)
    }
    appendFileSync(path, text)
  }
  appendFileSync(path, '\n]\n')
}
