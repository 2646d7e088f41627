import { activityOf, anyTransfer, State, workByDevice, type Activity } from '../analysis/figures/activity.ts'
import { groupRows, sortRows } from '../columns/order.ts'
import type { Trace } from '../trace/model.ts'
import { deviceLabel } from '../trace/names.ts'
import { formatCount, plural } from '../units.ts'
import type { IndexWriter } from './index/index-writer.ts'
import type { TrackWriter } from './index/track-writer.ts'
import type { Labels } from './labels.ts'
import { inkNames, inkOf, laneKey, stateTitles, tagOf, type Lane, type LaneGroup, type Track } from './model.ts'
import { inkTitles } from './palette.ts'

const oneRow = (track: Track) => ({ rows: [track], union: track })

/** A position in `inkNames.state`, or -1 when idle. What only seems to overlap, on an in-order queue, is compute. */
function stateInk(state: number): number {
  if (state & State.overlap) return 0
  if (state & State.compute) return 1
  return state & anyTransfer ? 2 : -1
}

function overlapTrack({ times, states }: Activity, index: IndexWriter, labels: Labels): Track {
  const tags = stateTitles.map((title, ink) => tagOf(labels.intern(title), ink))
  const writer = index.open()
  for (let step = 0; step < times.length - 1;) {
    const startNs = times[step]
    const ink = stateInk(states[step])
    do step++
    while (step < times.length - 1 && stateInk(states[step]) === ink)
    if (ink >= 0) writer.add(startNs, times[step], 0, tags[ink])
  }
  return index.close(writer)
}

function engineLanes(trace: Trace, device: number, work: Uint32Array, tags: Uint32Array, index: IndexWriter): Lane[] {
  const { startNs, endNs } = trace.commands
  const writers: TrackWriter[] = []
  for (let i = 0; i < work.length; i++) {
    const command = work[i]
    const writer = (writers[inkOf(tags[command])] ??= index.open())
    writer.add(startNs[command], endNs[command], command, tags[command])
  }
  return writers.flatMap((writer, ink) => ({
    key: `${laneKey('engine', device)} ${ink}`,
    name: inkTitles[inkNames.command[ink]],
    note: '',
    type: 'engine',
    owner: device,
    ink,
    ...oneRow(index.close(writer)),
  }))
}

function queueGroups(trace: Trace, tags: Uint32Array, index: IndexWriter): LaneGroup[] {
  const { queue, startNs, endNs, length } = trace.commands
  const untimed = new Uint32Array(trace.queues.length)
  for (let command = 0; command < length; command++) if (!(startNs[command] >= 0)) untimed[queue[command]]++
  const timed = groupRows(length, trace.queues.length, (command) => (startNs[command] >= 0 ? queue[command] : -1))
  const lanesOfDevice = trace.devices.map((): Lane[] => [])
  trace.queues.forEach(({ name, device, order }, owner) => {
    if (timed[owner].length + untimed[owner] === 0) return
    const commands = sortRows(timed[owner], startNs)
    const tracks = index.pack((add) => {
      for (let i = 0; i < commands.length; i++) {
        const command = commands[i]
        add(startNs[command], endNs[command], command, tags[command])
      }
    })
    const notes = [
      order === 'out-of-order' && 'out of order',
      untimed[owner] && `${formatCount(untimed[owner])} untimed`,
    ]
    const note = notes.filter(Boolean).join(', ')
    lanesOfDevice[device].push({ key: laneKey('queue', owner), name, note, type: 'queue', owner, ...tracks })
  })
  return lanesOfDevice.map((lanes, device) => ({
    key: `queues ${device}`,
    type: 'queues',
    name: trace.devices.length > 1 ? `Queues of ${deviceLabel(trace, device)}` : 'Queues',
    note: lanes.length > 4 ? plural(lanes.length, 'queue') : '',
    lanes,
  }))
}

/** Every device's overlap strip and engines, and then every device's queues. */
export function deviceGroups(trace: Trace, index: IndexWriter, labels: Labels): LaneGroup[] {
  const tags = labels.commandTags(trace)
  // Where kernels cannot be told from transfers, there is nothing true to put in a device's lanes.
  const devices = (trace.has.kinds ? workByDevice(trace) : []).flatMap((unsorted, device): LaneGroup[] => {
    if (unsorted.length === 0) return []
    const work = sortRows(unsorted, trace.commands.startNs)
    const strip = oneRow(overlapTrack(activityOf(trace, work), index, labels))
    const lanes: Lane[] = [
      { key: laneKey('overlap', device), name: 'Overlap', note: '', type: 'overlap', owner: device, ...strip },
      ...engineLanes(trace, device, work, tags, index),
    ]
    const adrift = trace.calls.length > 0 && !trace.devices[device].clock.joined
    const note = adrift ? 'clock not joined to the host’s' : ''
    return [{ key: `device ${device}`, type: 'device', name: deviceLabel(trace, device), note, lanes }]
  })
  return [...devices, ...queueGroups(trace, tags, index)]
}
