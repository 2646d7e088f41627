import { ArrowDown, ArrowUp } from 'lucide-react'
import type { ReactNode } from 'react'
import type { LinkList } from '../../core/queries/details.ts'
import type { InkName } from '../../core/timeline/model.ts'
import { palettes } from '../../core/timeline/palette.ts'
import { formatCount } from '../../core/units.ts'
import { useDark } from '../state/layout.ts'
import { revealCommands, useView } from '../state/view.ts'
import './panels.css'

export function goToCommand(command: number): void {
  useView.setState({ selected: command })
  revealCommands([command])
}

export const usePalette = () => palettes[useDark() ? 'dark' : 'light']

export function Swatch({ ink }: { ink: InkName }) {
  return <span className="swatch" style={{ background: usePalette()[ink] }} />
}

export function CommandLink({ command, children }: { command: number | null; children: ReactNode }) {
  if (command === null) return children
  return (
    <button className="link" onClick={() => goToCommand(command)}>
      {children}
    </button>
  )
}

/** Null for an empty list, so that its fact is left out. */
export function linkList({ links, count }: LinkList) {
  if (count === 0) return null
  return (
    <ul>
      {links.map(({ command, name, note }, index) => (
        <li key={index}>
          <CommandLink command={command}>{name}</CommandLink> <span className="muted">{note}</span>
        </li>
      ))}
      {count > links.length && <li className="muted">and {formatCount(count - links.length)} more</li>}
    </ul>
  )
}

export interface Sort<Column> {
  readonly column: Column
  readonly descending: boolean
}

interface SortHeaderProps<Column> {
  readonly column: Column
  readonly title: string
  readonly numeric?: boolean
  /** The first click puts the largest first. */
  readonly largestFirst?: boolean
  readonly sort: Sort<Column>
  readonly onSort: (sort: Sort<Column>) => void
}

export function SortHeader<Column>({
  column,
  title,
  numeric,
  largestFirst = false,
  sort,
  onSort,
}: SortHeaderProps<Column>) {
  const active = sort.column === column
  const Arrow = sort.descending ? ArrowDown : ArrowUp
  return (
    <th
      scope="col"
      className={numeric ? 'sort num' : 'sort'}
      aria-sort={active ? (sort.descending ? 'descending' : 'ascending') : undefined}
    >
      <button onClick={() => onSort({ column, descending: active ? !sort.descending : largestFirst })}>
        {title}
        {active && <Arrow size={12} />}
      </button>
    </th>
  )
}
