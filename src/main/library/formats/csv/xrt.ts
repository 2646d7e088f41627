import { InputError } from '../../../../core/errors.ts'
import { Kind, Role, Status, type Trace } from '../../../../core/trace/model.ts'
import { roleOfFunction } from '../api-kinds.ts'
import { ChromeTrace } from '../chrome/event.ts'
import { Stamp } from '../imported-trace.ts'
import { quoted } from '../refusal.ts'
import type { Source } from '../source.ts'
import { readWhole } from './numbers.ts'
import { findHeader, parseRows, type Notation } from './rows.ts'

// Xilinx XRT's timeline_trace.csv has a row for each moment: a call's START and END, and a command's QUEUE, SUBMIT, START
// and END. Only START and END rows name their call or command, so the earlier ones are matched in order among equals.

const headerIn = (head = '') => findHeader(head, ['Time_msec', 'Name', 'Event', 'Address_Port'])

export const isXrtTimeline = (head: string): boolean => headerIn(head).missing.length === 0

const idColumn = 11
const transferKinds = new Map([
  ['WRITE_BUFFER', Kind.write],
  ['READ_BUFFER', Kind.read],
  ['COPY_BUFFER', Kind.copy],
  ['COPY_BUFFER_P2P', Kind.copy],
])
const stampOfEvent = new Map([
  ['QUEUE', Stamp.queued],
  ['SUBMIT', Stamp.submit],
  ['START', Stamp.start],
  ['END', Stamp.end],
])

interface Command {
  readonly kind: number
  readonly name: string
  readonly bytes: number
  readonly device?: string
  /** The enqueue call that was running when it was queued, if there was just one. */
  readonly call?: Call
  /** By `Stamp`. */
  readonly times: number[]
  movedNothing?: boolean
}

interface Call {
  readonly name: string
  readonly queue?: string
  readonly thread: number
  readonly enterNs: number
  exitNs: number
  command?: Command
}

class XrtReader {
  readonly #trace = new ChromeTrace()
  readonly #commands: Command[] = []
  readonly #calls: Call[] = []
  readonly #openCalls = new Map<string, Call>()
  /** By what they last did and what they are: the commands that have not started, and the next of them. */
  readonly #waiting = new Map<string, { readonly commands: Command[]; next: number }>()
  readonly #running = new Map<string, Command>()
  readonly #devices = new Set<string>()
  readonly #notation: Notation

  constructor(delimiter: string) {
    this.#notation = { delimiter, scales: {} }
  }

  add(cells: readonly string[]): void {
    const [time, subject = '', event = ''] = cells
    if (time === 'Device' && event === 'begin') this.#devices.add(subject)
    const stamp = stampOfEvent.get(event)
    if (stamp === undefined) return
    // A spreadsheet that separates cells by semicolons writes decimal commas.
    const milliseconds = this.#notation.delimiter === ';' ? time.replace(',', '.') : time
    const ns = this.#trace.timeOf(Number(milliseconds || NaN) * 1000)
    if (Number.isNaN(ns)) throw new InputError(`Time_msec is ${quoted(time)}, which is not a time.`)
    const parts = subject.split('|')
    // A kernel's compute units have rows of their own, which repeat parts of its time.
    if (parts[0] === 'KERNEL' ? parts.at(-1) === 'all' : transferKinds.has(subject)) this.#command(cells, stamp, ns)
    else if (/^(cl|xcl)[A-Z]/.test(subject)) this.#call(parts, cells[idColumn] ?? subject, stamp, ns)
  }

  finish(): Trace {
    const trace = this.#trace
    const { builder } = trace
    const commands = this.#commands.filter(({ movedNothing }) => !movedNothing)
    const ids = new Map(commands.map((command, id) => [command, id]))
    const isAmbiguous = this.#devices.size > 1 && commands.some(({ device }) => device === undefined)
    const process = trace.listed('processes', 0, () => ({ pid: 0, name: 'host' }))
    for (const [id, { kind, name, bytes, device: named, call, times }] of commands.entries()) {
      const deviceName = named ?? (isAmbiguous ? 'Transfers' : ([...this.#devices][0] ?? 'FPGA'))
      const device = trace.listed('devices', deviceName, () => ({
        id: deviceName,
        name: deviceName,
        type: 'accelerator',
      }))
      const queue = trace.listed('queues', `${device} ${call?.queue}`, () => {
        const name = call?.queue ? `queue ${builder.queues.length}` : 'unknown queue'
        return { name, device, process, order: 'unknown' }
      })
      const command = trace.addCommand(kind, queue, builder.intern(name), id)
      builder.tables.commands.columns.bytes[command] = bytes
      if (times[Stamp.end] === undefined) builder.tables.commands.columns.status[command] = Status.unseen
      times.forEach((ns, stamp) => trace.setTime(command, stamp, ns))
    }
    for (const { name, thread: lane, enterNs, exitNs, command } of this.#calls) {
      const thread = trace.listed('threads', lane, () => ({ name: `host calls ${lane + 1}`, process }))
      const role = roleOfFunction(name) === Role.build ? Role.build : Role.other
      trace.addCall(role, builder.intern(name), thread, enterNs, exitNs, command && ids.get(command))
    }
    builder.has.kinds = !isAmbiguous
    if (isAmbiguous)
      builder.notes.push('This trace does not say which device a transfer is for, so it gets no verdict.')
    builder.notes.push(
      'This trace records no queue order, wait lists or buffers, so the rules that need them stay silent.',
    )
    trace.link({ uniqueIds: true })
    return trace.finish()
  }

  #call([name, queue]: readonly string[], id: string, stamp: number, ns: number): void {
    const open = this.#openCalls
    if (stamp === Stamp.start) {
      // The file names no threads, so calls that run together get a lane each.
      const busy = new Set(open.values().map(({ thread }) => thread))
      let thread = 0
      while (busy.has(thread)) thread++
      const call = { name, queue: queue === 'General' ? undefined : queue, thread, enterNs: ns, exitNs: NaN }
      this.#calls.push(call)
      open.set(id, call)
    } else if (open.has(id)) {
      if (ns < open.get(id)!.enterNs) throw new InputError(`The call ${quoted(name)} has its END before its START.`)
      open.get(id)!.exitNs = ns
      open.delete(id)
    }
  }

  #command(cells: readonly string[], stamp: number, ns: number): void {
    const [, subject, , address = '', size] = cells
    const identity = `${subject} ${address.split('|')[0]} ${size}`
    const id = `${identity} ${cells[idColumn]}`
    let command = stamp === Stamp.end ? this.#running.get(id) : undefined
    for (let earlier = stamp - 1; !command && earlier >= Stamp.queued; earlier--) {
      const line = this.#waiting.get(`${earlier} ${identity}`)
      if (line && line.next < line.commands.length) command = line.commands[line.next++]
    }
    command ??= this.#newCommand(subject, size, stamp)
    command.times[stamp] = ns
    // A launch or a migration queues a transfer for each buffer. One that is already in place ends without a START.
    if (stamp === Stamp.end) command.movedNothing = command.kind !== Kind.kernel && !(Stamp.start in command.times)
    if (stamp === Stamp.end) this.#running.delete(id)
    else if (stamp === Stamp.start) this.#running.set(id, command)
    else if (!this.#waiting.get(`${stamp} ${identity}`)?.commands.push(command)) {
      this.#waiting.set(`${stamp} ${identity}`, { commands: [command], next: 0 })
    }
  }

  #newCommand(subject: string, size: string, stamp: number): Command {
    const [, device, , kernel] = subject.split('|')
    const enqueues = [...this.#openCalls.values()].filter(({ name }) => name.startsWith('clEnqueue'))
    const call = stamp === Stamp.queued && enqueues.length === 1 ? enqueues[0] : undefined
    if (device) this.#devices.add(device)
    const kind = transferKinds.get(subject) ?? Kind.kernel
    const bytes = kind !== Kind.kernel && size ? readWhole('Size', size, this.#notation) : NaN
    const command = { kind, name: kernel ?? subject, bytes, device, call, times: [] }
    if (call && (kind === Kind.kernel || !call.command)) call.command = command
    this.#commands.push(command)
    return command
  }
}

export async function readXrtTimeline({ head, chunks }: Source<string>): Promise<Trace> {
  const layout = headerIn(head)
  const reader = new XrtReader(layout.delimiter)
  await parseRows(chunks, layout, (cells) => reader.add(cells.map((cell) => cell.trim())))
  return reader.finish()
}
