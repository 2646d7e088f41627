import { useQuery } from '../bridge/queries.ts'
import { Spinner } from '../controls/Empty.tsx'
import { activeScope, useView } from '../state/view.ts'
import { SpanBar } from './SpanBar.tsx'
import { RepetitionSwitch, ScopeSwitch } from './Switches.tsx'
import { useSummary } from './useSummary.ts'
import './verdict.css'

/** Below this many commands, a range's figures are quick without any preparation. */
const largeFrom = 300_000

/** The first sentence is the answer, and the rest supports it. */
function Sentences({ text }: { text: string }) {
  const [first, ...rest] = text.split(/(?<=\.) /)
  return (
    <>
      <strong>{first}</strong> {rest.join(' ')}
    </>
  )
}

export function Verdict() {
  const run = useView((view) => view.run)
  const trace = useView((view) => view.trace)
  const scope = useView((view) => view.scope)
  const range = useView((view) => view.range)
  const summary = useSummary()
  const large = run?.repetitions.some(({ commandCount }) => commandCount > largeFrom) && !summary.loading
  useQuery('verdict.prepare', large && trace ? { trace } : null)
  const glancing = range !== null || run === null
  const glance = useQuery(
    'verdict.glance',
    glancing && trace ? { trace, scope: activeScope({ range, scope }) } : null,
    {
      keep: true,
    },
  )
  const { data, error, loading } = glancing ? glance : summary
  // Until a range has its figures, the scope's hold their place, so that the chart does not move under the pointer.
  const shown = data ?? summary.data
  const devices = (summary.data ?? shown)?.devices.filter(({ spanNs }) => spanNs > 0) ?? []
  return (
    <section className="verdict" aria-label="Verdict" aria-busy={loading && run !== null}>
      <div className="verdict-line">
        <div className="verdict-text">
          {range && summary.data && (
            <p className="verdict-room" aria-hidden>
              <Sentences text={summary.data.headline} />
            </p>
          )}
          <p className="headline">
            {error !== undefined && run && <span className="error-text">{error}</span>}
            {shown && error === undefined && <Sentences text={shown.headline} />}
            {!shown && loading && (
              <span className="muted toolbar">
                <Spinner /> Analysing…
              </span>
            )}
          </p>
        </div>
        <div className="toolbar verdict-switches">
          <ScopeSwitch />
          {run && <RepetitionSwitch run={run} />}
        </div>
      </div>
      <div className="span-bars">
        {devices.map(({ device }) => (
          <SpanBar key={device} figures={shown!.devices[device]} named={devices.length > 1} />
        ))}
      </div>
    </section>
  )
}
