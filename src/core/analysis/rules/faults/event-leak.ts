import { CommandFlag, none } from '../../../trace/model.ts'
import { formatCount, plural } from '../../../units.ts'
import { describeCall } from '../../../trace/describe.ts'
import type { Rule } from './rule.ts'
import { Problem } from './tally.ts'

/** A program that was cut short had no chance to release its events, so only a finished one is judged. */
export const eventLeak: Rule = ({ trace, circumstances }) => {
  if (!trace.has.eventLifetimes || circumstances.status !== 'complete') return []
  const { commands, userEvents, calls } = trace
  const { flags, call } = commands
  const { name, site } = calls
  const leaks = new Problem(none)
  /** By site, or by function where the site is unknown. */
  const countByPlace = new Uint32Array(trace.strings.length + trace.sites.length)
  let most = 0
  const add = (creator: number, command: number) => {
    if (creator === none) return
    leaks.add(command)
    const count = ++countByPlace[site[creator] === none ? name[creator] : trace.strings.length + site[creator]]
    if (count > most) leaks.example = creator
    most = Math.max(most, count)
  }
  for (let command = 0; command < commands.length; command++) {
    if (flags[command] & CommandFlag.eventHeld) add(call[command], command)
  }
  for (let event = 0; event < userEvents.length; event++)
    if (userEvents.held[event]) add(userEvents.createdBy[event], none)
  if (leaks.count === 0) return []

  const share = most === leaks.count ? '' : `, ${formatCount(most)} of them`
  return [
    leaks.finding({
      rule: 'event-leak',
      severity: 'note',
      message: `The program never released ${plural(leaks.count, 'event')}${share} from ${describeCall(trace, leaks.example)}.`,
      fix: 'Call clReleaseEvent on each, also before reusing its variable: every enqueue makes a new event. Pass NULL where no event is needed.',
    }),
  ]
}
