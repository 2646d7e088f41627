import type { ReactNode } from 'react'
import { FactList, knownFacts, type Fact } from '../controls/FactList.tsx'

/** A titled section, which is left out when it has nothing to show. */
export function Facts({ title, facts, children }: { title: string; facts: readonly Fact[]; children?: ReactNode }) {
  if (knownFacts(facts).length === 0 && !children) return null
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {children}
      <FactList facts={facts} />
    </section>
  )
}
