import { leadingDevices } from '../../core/run/job.ts'
import { Spinner } from '../controls/Empty.tsx'
import { useView } from '../state/view.ts'
import { SpanBar } from './SpanBar.tsx'
import { RepetitionSwitch, ScopeSwitch } from './Switches.tsx'
import { useSummary } from './useSummary.ts'
import { useVerdict } from './useVerdict.ts'
import { WallBar } from './WallBar.tsx'
import './verdict.css'

/** More would leave the timeline no room. */
const mostSpanBars = 8

/** No line breaks between a number and its unit. */
const withUnitsKept = (text: string) =>
  text.split(/(\d[\d.,]* (?:[nµm]?s|[KMG]iB)\b)/).map((piece, at) =>
    at % 2 === 0 ? (
      piece
    ) : (
      <span key={at} className="quantity">
        {piece}
      </span>
    ),
  )

/** The first sentence is the answer, and the rest supports it. */
function Sentences({ text }: { text: string }) {
  const [first, ...rest] = text.split(/(?<=\.) /)
  return (
    <>
      <strong>{withUnitsKept(first)}</strong> {withUnitsKept(rest.join(' '))}
    </>
  )
}

export function Verdict() {
  const run = useView((view) => view.run)
  const range = useView((view) => view.range)
  const summary = useSummary()
  const { data, error, loading, explaining } = useVerdict()
  // Until a range has its figures, the scope's hold their place, so that the chart does not move under the pointer.
  const shown = data ?? summary.data
  const remarks = summary.data?.remarks?.join(' ')
  const all = (summary.data ?? shown)?.devices.filter(({ spanNs, missing }) => spanNs > 0 && !missing) ?? []
  const devices = leadingDevices(shown, all).slice(0, mostSpanBars)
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
            {(explaining || (!shown && loading)) && (
              <span className="muted analysing">
                <Spinner /> {shown ? 'Looking for the cause…' : 'Analysing…'}
              </span>
            )}
          </p>
        </div>
        <div className="toolbar verdict-switches">
          <ScopeSwitch />
          {run && <RepetitionSwitch run={run} />}
        </div>
      </div>
      {remarks && <p className={range ? 'verdict-remarks verdict-room' : 'verdict-remarks muted'}>{remarks}</p>}
      <div className="span-bars">
        {devices.map(({ device }) => (
          <SpanBar key={device} figures={shown!.devices[device]} named={all.length > 1} />
        ))}
      </div>
      {run && <WallBar />}
    </section>
  )
}
