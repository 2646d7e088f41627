import type { DeviceSummary, Figures } from '../../core/run/summary.ts'
import { breakdownTitles } from '../../core/analysis/attribution/breakdown.ts'
import { formatNs, formatPercent } from '../../core/units.ts'
import { useView } from '../state/view.ts'

type Known = Figures & Partial<DeviceSummary>

const busyParts = ['computeOnlyNs', 'bothNs', 'transferOnlyNs']

/** Why the device idled, largest cause first. */
function idleCauses({ breakdown }: Known): string {
  return Object.entries<number>({ ...breakdown })
    .filter(([part, ns]) => ns > 0 && !busyParts.includes(part))
    .toSorted(([, a], [, b]) => b - a)
    .map(([part, ns]) => `\n${breakdownTitles[part as keyof typeof breakdownTitles]}: ${formatNs(ns)}`)
    .join('')
}

function partsOf(figures: Known) {
  const { computeNs, overlapNs, idleNs, spanNs, pausedNs = 0 } = figures
  return [
    { ink: 'compute', title: 'Compute only', ns: computeNs - overlapNs, more: '' },
    { ink: 'both', title: 'Both', ns: overlapNs, more: '' },
    { ink: 'transfer', title: 'Transfer only', ns: spanNs - pausedNs - idleNs - computeNs, more: '' },
    { ink: 'idle', title: 'Idle', ns: idleNs, more: idleCauses(figures) },
  ].map((part) => ({ ...part, tip: `${part.title}: ${formatPercent(part.ns / spanNs)} of the span${part.more}` }))
}

/** Where one device's span went. */
export function SpanBar({ figures, named }: { figures: Known; named: boolean }) {
  const parts = partsOf(figures)
  const isRank = useView((view) => view.outline?.devices[figures.device]?.rank !== undefined)
  return (
    <div className="span-bar toolbar" role="group" aria-label={`Span of ${figures.label}`}>
      {named && (
        <span className="span-device clip" dir={isRank ? undefined : 'rtl'} title={figures.label}>
          {/* Devices differ at the end of their names, so they are cut at the start. A rank's number comes first. */}
          <bdi dir="ltr">{figures.label}</bdi>
        </span>
      )}
      <div className="span-parts">
        {parts.map(
          ({ ink, ns, tip }) =>
            ns > 0 && (
              <div key={ink} title={tip} className={`ink-${ink}`} style={{ flexGrow: (100 * ns) / figures.spanNs }} />
            ),
        )}
      </div>
      {parts.map(({ ink, title, ns, tip }) => (
        <span key={ink} className="span-figure" title={tip}>
          <i className={`ink-${ink}`} />
          {title} <b>{(figures.estimated ? '≈ ' : '') + formatNs(ns)}</b>
        </span>
      ))}
      <span className="span-figure" title="From the first START to the last END of kernels and transfers">
        Span <b>{formatNs(figures.spanNs)}</b>
      </span>
    </div>
  )
}
