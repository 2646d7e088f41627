import { rowOf } from '../../../trace/ids.ts'
import { placeIds } from '../../../trace/places.ts'
import { scan } from '../../../trace/source.ts'
import { excerptWith } from '../../segments/excerpt.ts'
import { ColumnReader } from '../../segments/gather.ts'
import type { Segment } from '../../segments/model.ts'
import { CommandFlag, none } from '../../../trace/model.ts'
import { formatCount, plural } from '../../../units.ts'
import { describeCall } from '../../../trace/describe.ts'
import type { Rule } from './rule.ts'
import { Problem } from './tally.ts'

/** A program that was cut short had no chance to release its events, so only a finished one is judged. */
export const eventLeak: Rule = ({ source, header, circumstances }) => {
  if (!header.has.eventLifetimes || circumstances.status !== 'complete') return null
  /** Its example is the run's id of a call. */
  const leaks = new Problem(none)
  /** By site, or by function where the site is unknown. */
  const countByPlace = new Uint32Array(header.strings.length + header.sites.length)
  const places = placeIds(header)
  let most = 0
  function addLeak(creator: number, name: number, site: number, command: number): void {
    leaks.add(null, command)
    const count = ++countByPlace[site === none ? name : header.strings.length + places[site]]
    if (count > most) leaks.example = creator
    most = Math.max(most, count)
  }

  function add({ trace, own }: Segment): void {
    const { flags, call } = trace.commands
    const { name, site } = trace.calls
    for (let command = own.firstCommand; command < own.endCommand; command++) {
      const creator = call[command]
      if (!(flags[command] & CommandFlag.eventHeld) || creator === none) continue
      addLeak(trace.ids.calls[creator], name[creator], site[creator], trace.ids.commands[command])
    }
  }

  function result() {
    // A user event that nothing uses is in no segment.
    const [names, sites] = ['name', 'site'].map((column) => new ColumnReader(source, 'calls', column))
    for (const { held, createdBy } of scan(source, 'userEvents', ['held', 'createdBy'])) {
      createdBy.forEach((creator, event) => {
        if (held[event] && creator !== none) addLeak(creator, names.at(creator), sites.at(creator), none)
      })
    }
    if (leaks.count === 0) return []

    const trace = excerptWith(source, { calls: [leaks.example] })
    const share = most === leaks.count ? '' : `, ${formatCount(most)} of them`
    return [
      leaks.finding({
        rule: 'event-leak',
        severity: 'note',
        message: `The program never released ${plural(leaks.count, 'event')}${share} from ${describeCall(trace, rowOf(trace, 'calls', leaks.example))}.`,
        fix: 'Call clReleaseEvent on each, also before reusing its variable: every enqueue makes a new event. Pass NULL where no event is needed.',
      }),
    ]
  }
  return { add, result }
}
