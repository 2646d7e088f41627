import type { KeyboardEvent, ReactNode } from 'react'

interface TabsProps<Id> {
  readonly label: string
  readonly tabs: readonly { readonly id: Id; readonly title: ReactNode }[]
  readonly selected: Id | null
  readonly onSelect: (id: Id) => void
}

const steps: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 }

export function Tabs<Id extends string>({ label, tabs, selected, onSelect }: TabsProps<Id>) {
  const current = Math.max(
    0,
    tabs.findIndex((tab) => tab.id === selected),
  )

  function step(event: KeyboardEvent<HTMLElement>) {
    if (!(event.key in steps)) return
    event.preventDefault()
    const next = (current + steps[event.key] + tabs.length) % tabs.length
    event.currentTarget.querySelectorAll('button')[next].focus()
    onSelect(tabs[next].id)
  }

  return (
    <div className="tabs" role="tablist" aria-label={label} onKeyDown={step}>
      {tabs.map(({ id, title }, index) => (
        <button
          key={id}
          type="button"
          role="tab"
          aria-selected={id === selected}
          tabIndex={index === current ? 0 : -1}
          onClick={() => onSelect(id)}
        >
          {title}
        </button>
      ))}
    </div>
  )
}
