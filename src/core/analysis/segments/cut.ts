import type { Position } from '../../trace/ids.ts'
import { CommandFlag, none, Role, type Trace } from '../../trace/model.ts'

/**
 * Where one segment's own rows end and the next one's begin: before the last enqueue in the range at which the queues
 * have drained; failing that, the last that follows a wait of the host; failing that, at the end of the range.
 */
export function chooseCut({ commands, calls }: Trace, earliest: Position, latest: Position): Position {
  const { role, target, enterNs } = calls
  const { endNs, flags } = commands
  let lastEndNs = 0
  let command = 0
  const passCommandsBefore = (end: number) => {
    for (; command < end; command++) if (endNs[command] > lastEndNs) lastEndNs = endNs[command]
  }
  passCommandsBefore(earliest.command)
  let drained: Position | undefined
  let afterWait: Position | undefined
  let waited = false
  for (let call = earliest.call; call < latest.call; call++) {
    if (role[call] === Role.finish || role[call] === Role.wait || role[call] === Role.pollFinished) waited = true
    if (role[call] !== Role.enqueue || target[call] === none || target[call] < command) continue
    passCommandsBefore(target[call])
    if (waited && lastEndNs <= enterNs[call]) drained = { call, command }
    else if (waited) afterWait = { call, command }
    waited = (flags[command] & CommandFlag.blocking) !== 0
  }
  return drained ?? afterWait ?? latest
}
