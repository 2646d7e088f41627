import { Fragment, type ReactNode } from 'react'

/** A label and its value. One that is false or has no value is left out. */
export type Fact = readonly [label: ReactNode, value: ReactNode] | false | null

export function Facts({ title, facts, children }: { title: string; facts: readonly Fact[]; children?: ReactNode }) {
  const known = facts.filter((fact) => !!fact).filter(([, value]) => value)
  if (known.length === 0 && !children) return null
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {children}
      <dl>
        {known.map(([label, value], index) => (
          <Fragment key={index}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
      </dl>
    </section>
  )
}
