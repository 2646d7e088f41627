import { Fragment, type ReactNode } from 'react'

/** A label and its value. One that is false or has no value is left out. */
export type Fact = readonly [label: ReactNode, value: ReactNode] | false | null

export const knownFacts = (facts: readonly Fact[]) => facts.filter((fact) => !!fact).filter(([, value]) => value)

export function FactList({ facts, className }: { facts: readonly Fact[]; className?: string }) {
  return (
    <dl className={className}>
      {knownFacts(facts).map(([label, value], index) => (
        <Fragment key={index}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  )
}
