// Small files in the forms that AMD's rocprof and Xilinx's XRT write.

const origin = 20_000_000_000_000_000n
export const slice = (pid, name, fromNs, toNs, more = {}) => {
  const [BeginNs, EndNs] = [fromNs, toNs].map((ns) => String(origin + BigInt(ns)))
  const args = { BeginNs, EndNs, pid: '7', ...more }
  return { ph: 'X', name, pid: `${pid}`, tid: '7', ts: BeginNs.slice(0, -3), dur: '1', args }
}
const on = (device, stream) => ({ 'dev-id': `${device}`, 'queue-id': '0', 'stream-id': `${stream}` })

const events = [
  {},
  slice(1, 'CopyDeviceToHost', 5001, 7000, on(2, 2)),
  slice(1, 'CopyHostToDevice', 1000, 2000, on(2, 1)),
  slice(2, 'hipModuleLoad', 0, 900_000),
  slice(8, 'scale', 3000, 6003, on(2, 1)),
  slice(5, '<barrier packet>', 7000, 9000, on(2, 1)),
]
export const rocprofSample = `{"traceEvents":[\n${events.map((event) => JSON.stringify(event)).join(',\n')}\n]}`

const kernel = 'KERNEL|card-0|binary|scale|1:1:1'

export const xrtSample = `Timeline Trace
Tool version: 2020.1

Time_msec,Name,Event,Address_Port,Size,Latency_cycles,Start_cycles,End_cycles,Latency_usec,Start_msec,End_msec,
1,clEnqueueMigrateMemObjects|77,START,,,,,,,,,,,0,
1.1,WRITE_BUFFER,QUEUE,0X0|bank0,4096,,,,,,,,,
1.2,clEnqueueMigrateMemObjects|77,END,,,,,,,,,,,0,
1.3,clEnqueueTask|88,START,,,,,,,,,,,1,
1.4,${kernel}|all,QUEUE,0X1,1,,,,,,,,,
1.5,clEnqueueTask|88,END,,,,,,,,,,,1,
1.6,WRITE_BUFFER,SUBMIT,0X0|bank0,4096,,,,,,,,,
1.7,${kernel}|all,SUBMIT,0X1,1,,,,,,,,,
2,WRITE_BUFFER,START,0X0|bank0|0X7f00,4096,,,,,,,2,None,
3,${kernel}|all,START,0X1,1,,,,,,,3,None,
4,WRITE_BUFFER,END,0X0|bank0|0X7f00,4096,,,,,,,2,None,
5.000001,${kernel}|all,END,0X1,1,,,,,,,3,None,
3.1,${kernel}|scale_1,START,,1,1,
4.9,${kernel}|scale_1,END,,1,1,
3.2,Kernel_Read|card-0|binary|scale|scale_1|m_axi|DDR,Read,in,16,15,1,2,0.06,3.2,3.3,
Footer,begin
Device,card-0,begin
`
