// Joins the main chart to the window's state. What the user did to it outlives the page that shows it.
import type { TraceRef } from '../../protocol/protocol.ts'
import { maxMarkedCommands } from '../../protocol/timeline.ts'
import { defaultArrangement } from '../../core/timeline/layout.ts'
import { isCommand, laneTypeOf, type Slice } from '../../core/timeline/model.ts'
import { hullOf, padded, Viewport } from '../../core/timeline/viewport.ts'
import type { Scope } from '../../core/trace/scope.ts'
import { ask } from '../bridge/queries.ts'
import { useSettings } from '../state/layout.ts'
import { useView, type View } from '../state/view.ts'
import type { Chart } from './chart.ts'

export const viewport = new Viewport()

let arranged = { run: -1, arrangement: defaultArrangement }
let revealed: View['reveal'] = null
let pinnedForEvidence: string | null = null
let picked: Slice | null = null
/** Set while a clicked region is the scope. */
let regionPick: { readonly scope: Scope; readonly before: Scope } | null = null

const sameTrace = (a: TraceRef | null, b: TraceRef | null) => a?.run === b?.run && a?.repetition === b?.repetition

/** The panel that Details replaced, which comes back when nothing is selected. */
let coveredPanel: string | null = null

/** The table shows a selected command itself, and a closed dock stays closed. */
function turnToDetails(of: 'command' | 'call'): void {
  const { panel } = useSettings.getState()
  if (panel === 'details' || (panel === 'commands' && of === 'command')) return
  useSettings.setState({ panel: 'details' })
  coveredPanel = panel
}

useSettings.subscribe(({ panel }, before) => {
  if (panel !== before.panel) coveredPanel = null
})

useView.subscribe(({ trace, scope, selected, selectedCall }, before) => {
  if (selected === null && selectedCall === null && coveredPanel) useSettings.setState({ panel: coveredPanel })
  if (!sameTrace(trace, before.trace)) {
    viewport.reset()
    picked = regionPick = null
  } else if (scope !== before.scope && scope !== regionPick?.scope && scope !== regionPick?.before) {
    viewport.jump(null)
    regionPick = null
  }
})

/** The view stays where it is: a click should not move what was clicked. */
function setScopeInPlace(scope: Scope): void {
  viewport.show(viewport.view)
  useView.setState({ scope, range: null })
}

async function pickRegion(trace: TraceRef, slice: Slice): Promise<void> {
  const scope = await ask('timeline.scopeOfRegion', { trace, region: slice.id })
  if (!scope || picked !== slice) return
  if (scope.type === 'range') return useView.setState({ range: { startNs: scope.startNs, endNs: scope.endNs } })
  regionPick = { scope, before: regionPick?.before ?? useView.getState().scope }
  setScopeInPlace(scope)
}

/** What picking a slice in the chart means to the rest of the window. */
export async function selectInView(trace: TraceRef, slice: Slice | null): Promise<void> {
  picked = slice
  if (slice === null) {
    useView.setState({ selected: null, selectedCall: null, highlighted: [] })
    if (regionPick) setScopeInPlace(regionPick.before)
    regionPick = null
    return
  }
  const type = laneTypeOf(slice.lane)
  const called = type === 'thread' ? await ask('timeline.commandOfCall', { trace, call: slice.id }) : null
  if (picked !== slice) return
  const selected = isCommand(slice) ? slice.id : called
  const selectedCall = type === 'thread' && called === null ? slice.id : null
  useView.setState({ selected, selectedCall })
  if (selected !== null) turnToDetails('command')
  else if (selectedCall !== null) turnToDetails('call')
  if (type === 'regions') await pickRegion(trace, slice)
}

function unpinEvidence({ lanes }: Chart): void {
  if (pinnedForEvidence !== null && lanes.arrangement.pinned.has(pinnedForEvidence)) lanes.pin(pinnedForEvidence)
  pinnedForEvidence = null
}

async function reveal(chart: Chart, { trace, reveal: request }: View): Promise<void> {
  if (!trace || !request || request === revealed) return
  revealed = request
  if ('during' in request) return chart.zoomTo(padded(request.during, request.margin))
  const places = await ask('timeline.places', { trace, commands: request.commands.slice(0, maxMarkedCommands) })
  if (places.length === 0 || useView.getState().reveal !== request) return
  if (places.length === 1) return chart.reveal(places[0])
  // The two commands of a race lead its evidence. Where their lanes are too far apart, the second one's is pinned.
  const [{ lane: first }, { lane: second }] = places
  unpinEvidence(chart)
  chart.lanes.show(second)
  chart.lanes.show(first)
  if (!chart.lanes.isInView(second)) {
    chart.lanes.pin((pinnedForEvidence = second))
    chart.lanes.show(first)
  }
  chart.zoomTo(padded(hullOf(places), 0.15))
}

/** Keeps a chart that has just been given a trace in step with the state, until the result is called. */
export function followView(chart: Chart): () => void {
  const { trace } = useView.getState()
  const run = trace?.run ?? -1
  chart.lanes.arrange(arranged.run === run ? arranged.arrangement : defaultArrangement)
  const follow = (view: View, before?: View) => {
    // What is asked of the next trace has to wait until the chart has it.
    if (!sameTrace(view.trace, trace)) return
    if (view.highlighted.length === 0) unpinEvidence(chart)
    if (view.range !== before?.range) chart.update({ range: view.range })
    reveal(chart, view).catch(chart.fail)
  }
  follow(useView.getState())
  const stop = useView.subscribe(follow)
  return () => {
    stop()
    arranged = { run, arrangement: chart.lanes.arrangement }
    chart.update({ selected: null, links: null, range: null })
  }
}
