import { CircleCheck, Info } from 'lucide-react'
import type { Finding } from '../../core/run/summary.ts'
import { faultsFirst } from '../../core/analysis/rules/gate.ts'
import type { Link } from '../../core/queries/details.ts'
import { splitAtCommands } from '../../core/queries/named-commands.ts'
import { rangeNote } from '../../core/report/wording.ts'
import { formatCount, formatNs } from '../../core/units.ts'
import { useQuery } from '../bridge/queries.ts'
import { severityIcons } from '../controls/Callout.tsx'
import { Empty, Loaded } from '../controls/Empty.tsx'
import { CommandLink } from '../panels/parts.tsx'
import { useView } from '../state/view.ts'
import { PredictedGain } from '../what-if/PredictedGain.tsx'
import { useFindings } from './useFindings.ts'
import './findings.css'

function showEvidence(commands: readonly number[]): void {
  if (commands.length > 0)
    useView.setState({ highlighted: commands, search: '', selected: commands[0], reveal: { commands } })
}

function LinkedText({ text, commands }: { text: string; commands: readonly Link[] }) {
  return splitAtCommands(text, commands).map((piece, index) =>
    typeof piece === 'string' ? (
      piece
    ) : (
      <span key={index} onClick={(event) => event.stopPropagation()}>
        <CommandLink command={piece.command}>{piece.name}</CommandLink>
      </span>
    ),
  )
}

function FindingRow({ finding }: { finding: Finding }) {
  const { rule, severity, message, fix, count, commands, costNs } = finding
  const chosen = useView(
    ({ highlighted, search }) => commands.length > 0 && !search.trim() && highlighted.join() === commands.join(),
  )
  const trace = useView((view) => view.trace)
  const titles = useQuery('commands.titles', trace && commands.length > 0 ? { trace, commands } : null).data ?? []
  const Icon = severityIcons[severity]
  const toggle = () => (chosen ? useView.setState({ highlighted: [] }) : showEvidence(commands))
  return (
    <li
      className={`finding tone-${severity}`}
      data-chosen={chosen}
      // Dragging over the text to copy it is no click.
      onClick={() => getSelection()?.isCollapsed && toggle()}
    >
      <Icon size={15} aria-label={severity} />
      <div className="finding-rule">
        <code>{rule}</code>
        <span className="muted">
          {[costNs > 0 && `costs ${formatNs(costNs)}`, count > 1 && `${formatCount(count)} times`]
            .filter(Boolean)
            .join(' · ')}
        </span>
      </div>
      <div className="finding-text">
        <p>
          <LinkedText text={message} commands={titles} />
        </p>
        <p className="muted">
          <b>Fix</b> <LinkedText text={fix} commands={titles} />
        </p>
      </div>
      <div className="finding-more" onClick={(event) => event.stopPropagation()}>
        <PredictedGain rule={rule} />
        {commands.length > 0 && (
          <button aria-pressed={chosen} aria-label={`Show the evidence of ${rule}`} onClick={toggle}>
            Evidence
          </button>
        )}
      </div>
    </li>
  )
}

export function FindingsPanel() {
  const notes = useView((view) => view.outline?.notes) ?? []
  const inRange = useView((view) => view.range !== null)
  return (
    <Loaded answer={useFindings()} waiting="Looking for causes and races…">
      {({ findings, devices }) => (
        <div className="findings">
          {findings.length === 0 &&
            (devices.some(({ missing }) => missing) ? (
              <Empty icon={Info} title="Too little was recorded to judge this run" />
            ) : inRange ? (
              <Empty icon={Info} title="No findings in the selected range">
                Most rules need a pattern to repeat, so a longer range may show more.
              </Empty>
            ) : (
              <Empty icon={CircleCheck} tone="good" title="No findings">
                {notes.length === 0 && 'No rule found lost time, a race or a failed call.'}
              </Empty>
            ))}
          {inRange && findings.length > 0 && (
            <p className="source-note muted">
              <Info size={15} />
              {rangeNote}
            </p>
          )}
          <ul aria-label="Findings">
            {faultsFirst(findings).map((finding, index) => (
              <FindingRow key={index} finding={finding} />
            ))}
          </ul>
          {notes.map((note) => (
            <p key={note} className="source-note muted">
              <Info size={15} />
              {note}
            </p>
          ))}
        </div>
      )}
    </Loaded>
  )
}

export function FindingsBadge() {
  const findings = useFindings().data?.findings ?? []
  const worst = (['error', 'warning', 'note'] as const).find((level) => findings.some((one) => one.severity === level))
  return worst && <span className={`badge tone-${worst}`}>{findings.length}</span>
}
