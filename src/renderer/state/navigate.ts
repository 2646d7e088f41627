import { create } from 'zustand'
import { maxCompared } from '../../protocol/compare.ts'
import { bridge } from '../bridge/desktop.ts'
import { ask } from '../bridge/queries.ts'
import { showPage, usePage } from './layout.ts'
import { dismissErrors, notify, notifyOf, shownMs } from './notices.ts'
import { nothingShown, useView } from './view.ts'
import { isNamed } from '../../core/trace/scope.ts'

/** The run that was asked for and is not shown yet. A large one takes seconds the first time. */
export const useOpening = create<{ run: number | null }>(() => ({ run: null }))

let opening = new AbortController()
let lastShown: number | undefined

function abandonOpening(): AbortSignal {
  opening.abort()
  useOpening.setState({ run: null })
  return (opening = new AbortController()).signal
}

/** Shows a run's timeline. Another repetition of the shown run keeps the scope and the page. */
export async function showRun(id: number, repetition?: number): Promise<void> {
  const signal = abandonOpening()
  useOpening.setState({ run: id })
  try {
    const { run, outline } = await ask('library.show', { run: id, repetition }, signal)
    const { run: before, scope } = useView.getState()
    // An error of a moment ago, as from one of several dropped files, must still be read.
    if (id !== lastShown) dismissErrors(shownMs)
    lastShown = id
    const sameRun = before?.id === id && repetition !== undefined
    const sameScope = isNamed(scope) ? outline?.namedScopes.find(({ name }) => name === scope.name) : scope
    useView.setState({
      ...nothingShown,
      run,
      outline,
      trace: outline && {
        run: id,
        repetition: outline.repetition,
        ...(run.status === 'recording' && { asOfMs: Date.now() }),
      },
      reveal:
        outline?.opening && run.status !== 'recording' && !sameRun ? { during: outline.opening, margin: 0.015 } : null,
      scope: sameRun && sameScope ? sameScope : (outline?.defaultScope ?? nothingShown.scope),
    })
    if (!sameRun || usePage.getState().page === null) showPage('timeline')
  } catch (error) {
    if (!signal.aborted) notifyOf(error)
  } finally {
    if (!signal.aborted) useOpening.setState({ run: null })
  }
}

/** After the shown run's name, notes or details have changed. */
export async function reloadRun(): Promise<void> {
  const id = useView.getState().run?.id
  if (id === undefined) return
  const { run } = await ask('library.show', { run: id })
  if (useView.getState().run?.id === id) useView.setState({ run })
}

export function closeRun(page: string | null = null): void {
  abandonOpening()
  useView.setState(nothingShown)
  showPage(page)
}

export function compareRuns(compared: readonly number[]): void {
  if (compared.length > maxCompared)
    return void notify(`At most ${maxCompared} runs can be compared. Take one out to add another.`)
  useView.setState({ compared })
  showPage('compare')
}

let retained = ''

function retainShownRuns(): void {
  const { trace, compared } = useView.getState()
  const runs = [...(trace ? [trace.run] : []), ...(usePage.getState().page === 'compare' ? compared : [])]
  if (retained === runs.join()) return
  retained = runs.join()
  bridge.send({ type: 'retain', runs })
}

useView.subscribe(retainShownRuns)
usePage.subscribe(retainShownRuns)
