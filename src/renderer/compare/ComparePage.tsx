import { Download, GitCompareArrows } from 'lucide-react'
import { useState } from 'react'
import { maxCompared } from '../../protocol/compare.ts'
import type { Comparison } from '../../core/compare/model.ts'
import type { RunListing } from '../../core/run/model.ts'
import { mainPhaseName } from '../../core/analysis/phases/phases.ts'
import { ActionButton } from '../actions/ActionButton.tsx'
import { addingClick } from '../actions/keys.ts'
import { useQuery } from '../bridge/queries.ts'
import { Callout } from '../controls/Callout.tsx'
import { Empty, Loaded } from '../controls/Empty.tsx'
import { Tabs } from '../controls/Tabs.tsx'
import { useTitleWithId } from '../library/listing.ts'
import '../panels/panels.css'
import { useLibrary } from '../state/library.ts'
import { compareRuns } from '../state/navigate.ts'
import { useView } from '../state/view.ts'
import { Changes } from './Changes.tsx'
import { useCompareChoices } from './choices.ts'
import './compare.css'
import { RepeatOffer } from './RepeatOffer.tsx'
import { Sentence } from './Sentence.tsx'
import { Timelines } from './Timelines.tsx'
import { describeScope } from '../../core/trace/scope.ts'
import { sentence } from '../../core/trace/describe.ts'

function AddRun({ runs, title }: { runs: readonly RunListing[]; title: string }) {
  const titleOf = useTitleWithId()
  const others = useLibrary((library) => library.runs).filter((run) => !runs.includes(run))
  return (
    <select
      className="compare-add"
      aria-label={title}
      value=""
      disabled={others.length === 0 || runs.length >= maxCompared}
      onChange={(event) => compareRuns([...runs.map(({ id }) => id), Number(event.target.value)])}
    >
      <option value="" hidden>
        {title}…
      </option>
      {others.map((run) => (
        <option key={run.id} value={run.id}>
          {titleOf(run)}
        </option>
      ))}
    </select>
  )
}

export function ComparePage() {
  const titleOf = useTitleWithId()
  const listed = useLibrary((library) => library.runs)
  const runs = useView((view) => view.compared).flatMap((id) => listed.find((run) => run.id === id) ?? [])
  if (runs.length >= 2) return <Compared runs={runs} />
  const [baseline] = runs
  return (
    <Empty icon={GitCompareArrows} title={baseline ? `Compare ${titleOf(baseline)} with…` : 'Did the change help?'}>
      <p>
        {listed.length < 2
          ? 'Record or import a run before a change and one after it, then compare them here.'
          : `Choose runs here, or ${addingClick} them in the list. The first is the baseline.`}
      </p>
      {listed.length >= 2 && <AddRun runs={runs} title={baseline ? 'Add a run' : 'Choose the baseline'} />}
    </Empty>
  )
}

function Compared({ runs }: { runs: readonly RunListing[] }) {
  const titleOf = useTitleWithId()
  const { scope, alignment } = useCompareChoices()
  const question = { runs: runs.map(({ id }) => id), scope }
  const answer = useQuery('compare.runs', question)
  const stack = useQuery('compare.stack', { ...question, alignment }, { keep: true })
  const named = (stack.data ?? []).map((stacked) => stacked?.namedScopes ?? [])
  // Every run has a main phase, even if that is all of it.
  const shared = (named.find((scopes) => scopes.length > 0) ?? []).filter(
    ({ name }) => name === mainPhaseName || named.every((scopes) => scopes.some((other) => other.name === name)),
  )
  const hasRegions = named.some((scopes) => scopes.length > 0)
  return (
    <div className="page compare">
      <header className="toolbar">
        <h1 className="spacer clip">
          {runs.length === 2 ? titleOf(runs[1]) : `${runs.length - 1} runs`} <span className="muted">against</span>{' '}
          {titleOf(runs[0])}
        </h1>
        {(hasRegions || scope) && (
          <select
            aria-label="Scope"
            value={scope ?? ''}
            onChange={(event) => useCompareChoices.setState({ scope: event.target.value || undefined })}
          >
            <option value="">Default scope</option>
            <option value="run">Whole run</option>
            {shared.map((each) => (
              <option key={each.name} value={each.name}>
                {sentence(describeScope(each))}
              </option>
            ))}
          </select>
        )}
        <AddRun runs={runs} title="Add a run" />
        <ActionButton action="file.export" icon={Download}>
          Export
        </ActionButton>
      </header>
      <section className="compare-answer" aria-label="Verdict">
        <Loaded answer={answer} waiting="Comparing…">
          {(comparisons) => <Verdicts comparisons={comparisons} runs={runs} />}
        </Loaded>
      </section>
      <Timelines runs={runs} stack={stack} />
      {answer.data && <AgainstBaseline comparisons={answer.data} />}
    </div>
  )
}

function Verdicts({ comparisons, runs }: { comparisons: readonly Comparison[]; runs: readonly RunListing[] }) {
  const notes = [...new Set(comparisons.flatMap((comparison) => comparison.notes))]
  return (
    <>
      {comparisons.map((comparison) => (
        <Sentence key={comparison.second.id} comparison={comparison} named={comparisons.length > 1} />
      ))}
      {notes.length > 0 && (
        <Callout tone="note">
          {notes.join(' ')} <RepeatOffer comparisons={comparisons} runs={runs} />
        </Callout>
      )}
    </>
  )
}

function AgainstBaseline({ comparisons }: { comparisons: readonly Comparison[] }) {
  const titleOf = useTitleWithId()
  const [chosen, setChosen] = useState<string>()
  const tabs = comparisons.map(({ second }) => ({ id: String(second.id), title: titleOf(second) }))
  const shown = Math.max(
    0,
    tabs.findIndex(({ id }) => id === chosen),
  )
  return (
    <>
      {tabs.length > 1 && (
        <Tabs label="Run to compare with the baseline" tabs={tabs} selected={tabs[shown].id} onSelect={setChosen} />
      )}
      <Changes comparison={comparisons[shown]} all={comparisons} />
    </>
  )
}
