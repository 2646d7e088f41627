import { rowsWhere } from '../columns/order.ts'
import type { Column, Schema, Table } from '../columns/table.ts'
import { buildTimeline } from '../timeline/build.ts'
import type { TimeRange } from '../timeline/model.ts'
import type { Timeline } from '../timeline/timeline.ts'
import { callSchema, commandSchema, none, type Trace } from '../trace/model.ts'
import { commandsInScope } from '../trace/scope.ts'

function pickRows<S extends Schema>(table: Table<S>, schema: S, rows: Uint32Array): Table<S> {
  const columns = Object.keys(schema).map((name) => {
    const column = table[name] as Exclude<Column, BigUint64Array>
    return [name, column.slice(0, rows.length).map((_, row) => column[rows[row]])]
  })
  return { ...Object.fromEntries(columns), length: rows.length }
}

/**
 * The timeline of only what touches the range: the report of a short stretch of a long run then keeps full detail,
 * and its lanes are those in use.
 */
export function rangeTimeline(trace: Trace, { startNs, endNs }: TimeRange): Timeline {
  const inScope = commandsInScope(trace, { type: 'range', startNs, endNs })
  const commandRows = rowsWhere(inScope.length, (command) => inScope[command] === 1)
  const { enterNs, exitNs } = trace.calls
  const callRows = rowsWhere(enterNs.length, (call) => enterNs[call] < endNs && !(exitNs[call] < startNs))
  const calls = pickRows(trace.calls, callSchema, callRows)
  const placeOf = new Int32Array(inScope.length).fill(none)
  commandRows.forEach((command, place) => (placeOf[command] = place))
  return buildTimeline({
    ...trace,
    commands: pickRows(trace.commands, commandSchema, commandRows),
    calls: { ...calls, target: calls.target.map((target) => placeOf[target] ?? none) },
    regions: trace.regions
      .filter((region) => region.startNs < endNs && region.endNs > startNs)
      .map((region) => ({ ...region, measured: false })),
  })
}
