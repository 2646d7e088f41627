import { CircleAlert, Info, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Severity } from '../../core/run/summary.ts'

export const severityIcons = { error: CircleAlert, warning: TriangleAlert, note: Info }

export function Callout({ tone, children }: { tone: Severity; children: ReactNode }) {
  const Icon = severityIcons[tone]
  return (
    <div className={`callout tone-${tone}`} role={tone === 'note' ? undefined : 'alert'}>
      <Icon size={15} />
      <div className="spacer">{children}</div>
    </div>
  )
}
