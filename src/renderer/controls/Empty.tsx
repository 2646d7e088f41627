import { Loader, type LucideIcon, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Answer } from '../bridge/queries.ts'

interface EmptyProps {
  readonly icon?: LucideIcon
  readonly title: string
  readonly tone?: 'error' | 'good'
  readonly children?: ReactNode
}

/** Fills a box that has nothing to show, and says why. */
export function Empty({ icon: Icon, title, tone, children }: EmptyProps) {
  return (
    <div className={tone ? `empty tone-${tone}` : 'empty'} role={tone === 'error' ? 'alert' : undefined}>
      {Icon && <Icon size={24} strokeWidth={1.6} />}
      <h2>{title}</h2>
      {children && <div>{children}</div>}
    </div>
  )
}

export const Spinner = ({ size = 14 }) => <Loader size={size} className="spin" />

export function Loading({ text = 'Loading…' }) {
  return (
    <div className="empty loading" role="status">
      <Spinner size={18} />
      {text}
    </div>
  )
}

interface LoadedProps<Data> {
  readonly answer: Answer<Data>
  readonly waiting?: string
  readonly children: (data: Data) => ReactNode
}

/** A query's data, else its error, else that it is loading. */
export function Loaded<Data>({ answer: { data, error }, waiting, children }: LoadedProps<Data>) {
  if (error === undefined) return data === undefined ? <Loading text={waiting} /> : children(data)
  return (
    <Empty icon={TriangleAlert} tone="error" title="This could not be shown">
      {error}
    </Empty>
  )
}
