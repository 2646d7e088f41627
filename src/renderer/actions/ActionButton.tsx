import type { LucideIcon } from 'lucide-react'
import type { MouseEvent, ReactNode } from 'react'
import { IconButton } from '../controls/IconButton.tsx'
import { labelsOf } from './keys.ts'
import { isRunnable, runAction, useActionList } from './registry.ts'

interface ActionButtonProps {
  readonly action: string
  readonly icon: LucideIcon
  readonly className?: string
  /** Without a text, the icon stands alone. */
  readonly children?: ReactNode
}

/** A button that takes its tooltip, key and state from an action. */
export function ActionButton({ action: id, icon: Icon, className, children }: ActionButtonProps) {
  const action = useActionList(({ actions }) => actions.find((candidate) => candidate.id === id))
  const name = action?.name.replace('…', '') ?? ''
  const shared = {
    title: action?.keys ? `${name} (${labelsOf(action.keys[0]).join('+')})` : name,
    disabled: action && !isRunnable(action),
    onClick({ detail: clicks }: MouseEvent) {
      if (clicks <= 1 || !action?.once) runAction(id)
    },
  }
  if (!children) return <IconButton icon={Icon} label={name} aria-pressed={action?.checked} {...shared} />
  return (
    <button type="button" className={className} {...shared}>
      <Icon size={14} />
      {children}
    </button>
  )
}

export function Keys({ keys = [] }: { keys?: readonly string[] }) {
  return keys.map((key) => <kbd key={key}>{labelsOf(key).join(' ')}</kbd>)
}
