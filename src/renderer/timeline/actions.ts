import type { Slice, StepRequest } from '../../core/timeline/model.ts'
import { lengthOf, padded, shifted } from '../../core/timeline/viewport.ts'
import type { Chart } from './chart.ts'

export interface ChartAction {
  readonly id: string
  readonly name: string
  readonly group: string
  readonly keys?: readonly string[]
  /** How the mouse does it, or a key that works only while the chart has the focus. */
  readonly gesture?: string
  run?(chart: Chart): unknown
}

function go(chart: Chart, slice: Slice | null | undefined): void {
  if (!slice) return
  chart.choose(slice)
  chart.reveal(slice)
}

/** With no selection in the lane that has the focus, it starts from the edge of the view. */
async function stepOnce(chart: Chart, direction: StepRequest['direction']): Promise<void> {
  const { selected, focusedBand } = chart.state
  const { view } = chart.scene
  const lanes = chart.lanes.bands.filter((band) => band.lane)
  const focused = lanes.find(({ key }) => key === focusedBand)?.key
  const lane = focused ?? selected?.lane ?? (lanes.find((band) => band.lane?.type === 'queue') ?? lanes[0])?.key
  if (!lane) return
  const edge = { endNs: direction > 0 ? view.startNs : view.endNs, id: 0 }
  const { endNs, id } = selected?.lane === lane ? selected : edge
  go(chart, await chart.source?.step({ lane, endNs, id, direction }))
}

let lastStep: Promise<unknown> = Promise.resolve()

/** Each step starts where the last one ends, however fast the keys come. */
function step(chart: Chart, direction: StepRequest['direction']): Promise<unknown> {
  return (lastStep = lastStep.then(() => stepOnce(chart, direction)).catch(chart.fail))
}

function centreThenFit(chart: Chart): void {
  const { selected, range, view } = chart.scene
  const target = selected ?? range
  if (!target) return chart.viewport.jump(null)
  const offNs = (target.startNs + target.endNs - view.startNs - view.endNs) / 2
  const before = chart.viewport.view
  if (selected) chart.lanes.show(selected.lane)
  chart.zoomTo(shifted(view, offNs))
  // Near either end of the run the view cannot centre, so judge by whether it moved.
  const moved = Math.abs(chart.viewport.view.startNs - before.startNs) > lengthOf(view) / 200
  if (!moved) chart.viewport.show(shifted(padded(target, selected ? 0.25 : 0.015), -chart.state.offsetNs))
}

function markRange(chart: Chart): void {
  const { startNs, endNs } = chart.state.selected ?? chart.scene.view
  if (endNs > startNs) chart.setRange({ startNs: Math.round(startNs), endNs: Math.round(endNs) })
}

function focusedBand({ lanes, state }: Chart) {
  return lanes.bands.find(({ key }) => key === state.focusedBand) ?? lanes.bands[0]
}

function moveFocus(chart: Chart, by: number): void {
  const { bands } = chart.lanes
  const band = bands[Math.min(Math.max(bands.indexOf(focusedBand(chart)) + by, 0), bands.length - 1)]
  if (!band) return
  chart.update({ focusedBand: band.key })
  chart.lanes.show(band.key)
  chart.announce((band.lane ?? band.group).name)
}

function foldFocused(chart: Chart): void {
  const band = focusedBand(chart)
  if (band) chart.update({ focusedBand: chart.lanes.fold(band.key) })
}

function pinFocused(chart: Chart): void {
  const band = focusedBand(chart)
  if (band?.lane) chart.lanes.pin(band.key)
}

function history(chart: Chart, way: 'undo' | 'redo'): void {
  chart.glide.stop()
  chart.viewport[way]()
}

const inGroup = (group: string, actions: Omit<ChartAction, 'group'>[]) =>
  actions.map((action) => ({ ...action, group }))

/** Everything that a user can do to a chart. */
export const chartActions: readonly ChartAction[] = [
  ...inGroup('view', [
    {
      id: 'zoomIn',
      name: 'Zoom In',
      keys: ['W', '+'],
      gesture: 'Ctrl+wheel',
      run: ({ glide }) => glide.push('zoom', -1),
    },
    { id: 'zoomOut', name: 'Zoom Out', keys: ['S', '-'], run: ({ glide }) => glide.push('zoom', 1) },
    { id: 'panLeft', name: 'Pan Left', keys: ['A'], gesture: 'Shift+drag', run: ({ glide }) => glide.push('pan', -1) },
    {
      id: 'panRight',
      name: 'Pan Right',
      keys: ['D'],
      gesture: 'Shift+wheel',
      run: ({ glide }) => glide.push('pan', 1),
    },
    { id: 'focus', name: 'Centre, Then Fit Selection', keys: ['F'], gesture: 'Double-click', run: centreThenFit },
    {
      id: 'whole',
      name: 'Show Whole Run',
      keys: ['0'],
      run: (chart) => chart.zoomTo(shifted(padded(chart.viewport.whole, 1), chart.state.offsetNs)),
    },
    { id: 'undoZoom', name: 'Undo Zoom', keys: ['Z', 'Backspace'], run: (chart) => history(chart, 'undo') },
    { id: 'redoZoom', name: 'Redo Zoom', keys: ['Shift+Z'], run: (chart) => history(chart, 'redo') },
  ]),
  ...inGroup('selection', [
    { id: 'previous', name: 'Previous in Lane', keys: [','], run: (chart) => step(chart, -1) },
    { id: 'next', name: 'Next in Lane', keys: ['.'], run: (chart) => step(chart, 1) },
    {
      id: 'back',
      name: 'Follow Dependency Back',
      keys: ['['],
      run: (chart) => go(chart, chart.state.links?.before[0]),
    },
    {
      id: 'forward',
      name: 'Follow Dependency Forward',
      keys: [']'],
      run: (chart) => go(chart, chart.state.links?.after[0]),
    },
    { id: 'mark', name: 'Make Selection or View the Range', keys: ['M'], gesture: 'Drag', run: markRange },
    { id: 'clear', name: 'Clear Selection and Range', keys: ['Escape'], run: (chart) => chart.clear() },
  ]),
  ...inGroup('lanes', [
    { id: 'lane', name: 'Choose a Lane', gesture: '↑ ↓ in the chart' },
    { id: 'fold', name: 'Collapse or Open Lane', gesture: 'Space in the chart', run: foldFocused },
    { id: 'pin', name: 'Pin or Unpin Lane', keys: ['P'], run: pinFocused },
  ]),
]

/** Lists and tables have their own use for these. */
const focusedKeys: Readonly<Record<string, (chart: Chart) => unknown>> = {
  ArrowUp: (chart) => moveFocus(chart, -1),
  ArrowDown: (chart) => moveFocus(chart, 1),
  PageUp: (chart) => moveFocus(chart, -10),
  PageDown: (chart) => moveFocus(chart, 10),
  Home: (chart) => moveFocus(chart, -Infinity),
  End: (chart) => moveFocus(chart, Infinity),
  ArrowLeft: (chart) => step(chart, -1),
  ArrowRight: (chart) => step(chart, 1),
  ' ': foldFocused,
}

function actionOfKey({ key, shiftKey }: KeyboardEvent): ChartAction['run'] {
  const name = /^[a-z]$/i.test(key) ? `${shiftKey ? 'Shift+' : ''}${key.toUpperCase()}` : key
  return chartActions.find(({ keys }) => keys?.includes(name))?.run
}

/** With `all`, the actions' keys work too, while the chart has the focus or the pointer. */
export function listenToKeys(chart: Chart, all: boolean, signal: AbortSignal): void {
  const handle = (event: KeyboardEvent, run: ChartAction['run']) => {
    if (!run || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return
    event.preventDefault()
    Promise.resolve(run(chart)).catch(chart.fail)
  }
  const { element } = chart
  element.addEventListener('keydown', (event) => handle(event, focusedKeys[event.key]))
  const anywhere = (event: KeyboardEvent) => element.matches(':hover, :focus') && handle(event, actionOfKey(event))
  if (all) addEventListener('keydown', anywhere, { signal })
}
