import { LaunchReader } from '../../../core/trace/launch-reader.ts'
import { Kind, none } from '../../../core/trace/model.ts'
import { scan, type TraceSource } from '../../../core/trace/source.ts'
import type { Connection } from './connection.ts'
import { commandId } from '../../../core/trace/command-ids.ts'

/**
 * Gives the `commands` view its launch sizes. A row is written only where a kernel's size changes, so most runs need a
 * handful. It yields after each block, and writing them again changes nothing.
 */
export function* writeLaunchRows(connection: Connection, repetitionId: number, source: TraceSource): Generator<void> {
  if (source.lengths.launches === 0) return
  const reader = new LaunchReader(source)
  const latest: string[] = []
  const insert = 'INSERT OR IGNORE INTO launch_sizes SELECT id, ?, ?, ?, ? FROM repetitions WHERE id = ? AND whole'
  for (const { kind, name, detail, first, length } of scan(source, 'commands', ['kind', 'name', 'detail'])) {
    const rows: unknown[][] = []
    for (let row = 0; row < length; row++) {
      if (kind[row] !== Kind.kernel) continue
      const sizes = detail[row] === none ? null : reader.sizesAt(detail[row])
      if (latest[name[row]] === (sizes?.key ?? '')) continue
      latest[name[row]] = sizes?.key ?? ''
      rows.push([
        name[row],
        commandId(source.header, first + row),
        sizes?.globalText || null,
        sizes?.localText || null,
        repetitionId,
      ])
    }
    if (rows.length === 0) continue
    connection.transaction(() => rows.forEach((values) => connection.runWith(insert, values)))
    connection.letOthersWrite()
    yield
  }
}
