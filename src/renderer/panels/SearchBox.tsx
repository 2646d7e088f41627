import { ChevronDown, ChevronUp, Search } from 'lucide-react'
import { Fragment, useRef, useState, type KeyboardEvent } from 'react'
import { messageOf } from '../../core/errors.ts'
import type { SearchStep } from '../../core/queries/command-table.ts'
import { maxSearchLength, parseSearch, searchExamples } from '../../core/queries/search-terms.ts'
import { formatCount } from '../../core/units.ts'
import { useActions } from '../actions/registry.ts'
import { ask, useQuery } from '../bridge/queries.ts'
import { IconButton } from '../controls/IconButton.tsx'
import { notifyOf } from '../state/notices.ts'
import { useView } from '../state/view.ts'
import { goToCommand } from './parts.tsx'

/** Text that does not parse yet. Everything else reads the last text that did. */
interface Draft {
  readonly text: string
  readonly problem: string
  /** The search that it was typed over; a search set from elsewhere replaces it. */
  readonly over: string
}

export function SearchBox() {
  const trace = useView((view) => view.trace)
  const search = useView((view) => view.search)
  const selected = useView((view) => view.selected)
  const [typed, setTyped] = useState<Draft>()
  const [reached, setReached] = useState<SearchStep & { search: string }>()
  const input = useRef<HTMLInputElement>(null)
  const steps = useRef(Promise.resolve())
  const draft = typed?.over === search ? typed : undefined
  const searching = trace !== null && search.trim() !== ''
  const { data: total } = useQuery('commands.countMatches', searching ? { trace, search } : null, { keep: true })

  function type(text: string) {
    try {
      parseSearch(text)
      setTyped(undefined)
      useView.setState({ search: text })
    } catch (error) {
      setTyped({ text, problem: messageOf(error), over: search })
    }
  }

  async function stepOnce(step: 1 | -1) {
    const { trace, search, selected } = useView.getState()
    if (!trace || !search.trim()) return
    const found = await ask('commands.stepToMatch', { trace, search, from: selected, step })
    if (useView.getState().trace?.run !== trace.run) return
    setReached({ ...found, search })
    if (found.match) goToCommand(found.match.command)
  }

  // Each step starts where the last one ends, however fast the keys come.
  const step = (direction: 1 | -1) => (steps.current = steps.current.then(() => stepOnce(direction)).catch(notifyOf))

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== 'Enter' && event.key !== 'Escape') return
    event.preventDefault()
    event.stopPropagation()
    if (event.key === 'Enter') return void step(event.shiftKey ? -1 : 1)
    type('')
    input.current?.blur()
  }

  const group = { menu: 'Edit', group: 'search' } as const
  useActions([
    {
      ...group,
      id: 'search.focus',
      name: 'Search Commands',
      keys: ['/', 'Mod+F'],
      run: () => (input.current?.focus(), input.current?.select()),
    },
    { ...group, id: 'search.next', name: 'Next Match', keys: ['Enter'], enabled: searching, run: () => step(1) },
    {
      ...group,
      id: 'search.previous',
      name: 'Previous Match',
      keys: ['Shift+Enter'],
      enabled: searching,
      run: () => step(-1),
    },
  ])

  const position =
    reached?.search === search && reached.match?.command === selected
      ? `${formatCount(reached.match.position + 1)} of `
      : ''
  return (
    <div className="search-box" role="search">
      <Search size={14} />
      <input
        ref={input}
        aria-label="Search commands"
        aria-invalid={draft !== undefined}
        placeholder="Search commands"
        spellCheck={false}
        maxLength={maxSearchLength}
        value={draft?.text ?? search}
        onChange={(event) => type(event.target.value)}
        onKeyDown={onKeyDown}
      />
      {searching ? (
        <>
          <output className="muted num">
            {total === undefined ? '…' : total === 0 ? 'No match' : `${position}${formatCount(total)}`}
          </output>
          <IconButton
            icon={ChevronUp}
            label="Previous match (Shift+Enter)"
            disabled={!total}
            onClick={() => step(-1)}
          />
          <IconButton icon={ChevronDown} label="Next match (Enter)" disabled={!total} onClick={() => step(1)} />
        </>
      ) : (
        <kbd>/</kbd>
      )}
      {draft && <p className="search-help muted">{draft.problem}</p>}
      {!draft && !searching && (
        <dl className="search-help">
          {searchExamples.map(([example, meaning]) => (
            <Fragment key={example}>
              <dt>
                <code>{example}</code>
              </dt>
              <dd className="muted">{meaning}</dd>
            </Fragment>
          ))}
        </dl>
      )}
    </div>
  )
}
