import { appendFileSync, writeFileSync } from 'node:fs'
import { Kind, type Trace } from '../../src/core/trace/model.ts'

const pid = 1

/** As Intel's intercept layer writes it: two events for each command, its enqueue call and its run on the device. */
export function writeChromeTrace(path: string, { commands, calls, queues, devices, strings }: Trace): void {
  const meta = (name: string, tid: string, args: object) =>
    `{"ph":"M","name":"${name}","pid":${pid},"tid":${tid},"args":${JSON.stringify(args)}}`
  const slice = (tid: string, name: string, fromNs: number, toNs: number, id: number) =>
    `,\n{"ph":"X","pid":${pid},"tid":${tid},"name":"${name}","ts":${(fromNs / 1000).toFixed(3)},` +
    `"dur":${((toNs - fromNs) / 1000).toFixed(3)},"args":{"id":${id}}}`
  const tracks = queues.map(({ order, device }, queue) => {
    const name = `${order === 'in-order' ? 'IOQ' : 'OOQ'} 0x${queue + 1}.0.${device} ${devices[device].name} (CL_DEVICE_TYPE_GPU)`
    return meta('thread_name', `${queue + 1}.1`, { name })
  })
  const head = [
    meta('clintercept_start_time', '0', { start_time: 0 }),
    meta('thread_name', '1000', { name: 'Host Thread' }),
  ]
  writeFileSync(path, `[\n${[...head, ...tracks].join(',\n')}`)
  for (let first = 0; first < commands.length; first += 10_000) {
    let text = ''
    for (let id = first; id < Math.min(first + 10_000, commands.length); id++) {
      const [name, call] = [strings[commands.name[id]], commands.call[id]]
      const api = commands.kind[id] === Kind.kernel ? `clEnqueueNDRangeKernel( ${name} )` : name
      text += slice('1000', api, calls.enterNs[call], calls.exitNs[call], id)
      text += slice(`${commands.queue[id] + 1}.1`, name, commands.startNs[id], commands.endNs[id], id)
    }
    appendFileSync(path, text)
  }
  appendFileSync(path, '\n]\n')
}
