import { Fragment } from 'react'
import './output.css'

/** Facts without a text are left out. */
export function Facts({ facts }: { facts: readonly (readonly [label: string, text: string | undefined])[] }) {
  return (
    <dl className="run-facts-list">
      {facts
        .filter(([, text]) => text)
        .map(([label, text], index) => (
          <Fragment key={index}>
            <dt>{label}</dt>
            <dd>{text}</dd>
          </Fragment>
        ))}
    </dl>
  )
}
