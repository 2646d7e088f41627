import { MousePointerClick } from 'lucide-react'
import type { TraceRef } from '../../protocol/protocol.ts'
import type { CommandDetails, MemoryUse } from '../../core/queries/details.ts'
import { commandInkName } from '../../core/timeline/palette.ts'
import { errorName } from '../../core/trace/error-names.ts'
import { isTransfer, kindNames, Timing, type StampName } from '../../core/trace/model.ts'
import { formatBandwidth, formatBytes, formatCount, formatNs } from '../../core/units.ts'
import { useQuery } from '../bridge/queries.ts'
import { Callout } from '../controls/Callout.tsx'
import { Empty, Loaded } from '../controls/Empty.tsx'
import type { Fact } from '../controls/FactList.tsx'
import { useView } from '../state/view.ts'
import { CallDetails } from './CallDetails.tsx'
import { CallStack } from './CallStack.tsx'
import { Facts } from './Facts.tsx'
import { CommandLink, linkList, Swatch, usePalette } from './parts.tsx'
import { ReplayContents } from './ReplayContents.tsx'
import { Source } from './Source.tsx'
import { callFacts, formatMoment, shownId, untimedReasons } from './words.ts'

const stampTitles: Record<StampName, string> = {
  queued: 'QUEUED',
  submit: 'SUBMIT',
  start: 'START',
  end: 'END',
  complete: 'COMPLETE',
  hostEnter: 'Host entry',
  hostExit: 'Host exit',
}

const stageTitles = { queued: 'Queued', submitted: 'Submitted', running: 'Running' }

const known = (value: number, format: (value: number) => string) => !Number.isNaN(value) && format(value)

export function DetailsPanel() {
  const trace = useView((view) => view.trace)
  const command = useView((view) => view.selected)
  const call = useView((view) => view.selectedCall)
  const answer = useQuery('commands.details', trace && command !== null ? { trace, command } : null, { keep: true })
  if (trace && command === null && call !== null) return <CallDetails trace={trace} call={call} />
  if (!trace || command === null) {
    return (
      <Empty icon={MousePointerClick} title="No command selected">
        Click a command or a host call in the timeline, or a row of the Commands table, or press <kbd>/</kbd> to search.
      </Empty>
    )
  }
  return <Loaded answer={answer}>{(details) => <Details trace={trace} details={details} />}</Loaded>
}

function Details({ trace, details }: { trace: TraceRef; details: CommandDetails }) {
  const {
    id,
    name,
    kind,
    direction,
    queue,
    queueOrder,
    device,
    timing,
    traits,
    call,
    launch,
    memory,
    stamps,
    sources,
  } = details
  const timed = timing === Timing.timed
  const live = trace.asOfMs !== undefined
  const { data: relations, error } = useQuery('commands.relations', live ? null : { trace, command: id })
  return (
    <article className="details" aria-label={`Command ${shownId(id)}`}>
      <header className="toolbar">
        <h2 className="clip">
          <Swatch ink={commandInkName(kind, direction)} />
          {name}
        </h2>
        <span className="muted clip">
          {details.replay ? 'replay' : kindNames[kind]} #{shownId(id)} · {queue}
          {queueOrder !== 'unknown' && ` (${queueOrder})`} · {device}
        </span>
        {traits.map((trait) => (
          <span key={trait} className="badge">
            {trait}
          </span>
        ))}
      </header>
      {!timed && (
        <Callout tone={timing === Timing.failed ? 'error' : 'warning'}>
          {untimedReasons[timing][1]} {details.status < 0 && `Its status is ${errorName(details.status)}.`} It counts in
          no total.
        </Callout>
      )}
      {timed && !live && (
        <p className="details-why">
          <b>Why did it start here?</b> {relations?.why ?? <span className="muted">{error ?? 'Working it out…'}</span>}{' '}
          {relations && relations.holder !== null && (
            <CommandLink command={relations.holder}>Go to #{shownId(relations.holder)}</CommandLink>
          )}
        </p>
      )}
      {details.replay && <ReplayContents replay={details.replay} />}
      <div className="details-columns">
        {timed && <Stages details={details} />}
        <div>
          {isTransfer(kind) && <Facts title="Transfer" facts={transferFacts(details)} />}
          {launch && (
            <Facts
              title="Launch"
              facts={[
                ['Global size', extents(launch.global)],
                ['Local size', launch.local.some(Boolean) ? extents(launch.local) : 'chosen by the driver'],
                launch.offset.some(Boolean) && ['Offset', launch.offset.join(', ')],
                ...launch.arguments.map(({ name, type, value }): Fact => [
                  <code key={name}>{name}</code>,
                  <>
                    {value} <code className="muted">{type}</code>
                  </>,
                ]),
              ]}
            />
          )}
          <Facts title="Memory" facts={memory.map((use) => [use.mode, memoryText(use)])} />
        </div>
        <Facts
          title="Dependencies"
          facts={[
            ['After', linkList(relations?.after ?? details.waits)],
            ['Holds back', relations && linkList(relations.before)],
            ['Same data', relations && linkList(relations.data)],
          ]}
        />
        {call && <Facts title="Enqueued by" facts={[['Call', call.name], ...callFacts(call)]} />}
        <Facts
          title="Raw timestamps"
          facts={stamps.map(({ name, value }) => [stampTitles[name], <code key={name}>{value}</code>])}
        />
      </div>
      {details.stack.length > 0 && <CallStack key={id} stack={details.stack} />}
      {sources.map((excerpt, index) => (
        <Source key={index} excerpt={excerpt} />
      ))}
    </article>
  )
}

const extents = (sizes: readonly number[]) => sizes.map(formatCount).join(' × ')

function transferFacts({ bytes, bandwidth, durationNs }: CommandDetails): Fact[] {
  const unmoved = bytes > 0 && durationNs >= 0 && 'none: it moved no data in this time'
  return [
    [
      'Size',
      known(bytes, (size) => (size < 1024 ? formatBytes(size) : `${formatBytes(size)} (${formatCount(size)} B)`)),
    ],
    ['Bandwidth', known(bandwidth, formatBandwidth) || unmoved],
  ]
}

function memoryText({ name, host, range, size }: MemoryUse): string {
  if (!range) return name
  if (host) return `${name} at 0x${range[0].toString(16)}`
  return `${name}, ${formatBytes(size)}${range[0] > 0 ? ` from byte ${formatCount(range[0])}` : ''}`
}

function Stages({ details: { stages, startNs, kind, direction } }: { details: CommandDetails }) {
  const palette = usePalette()
  const colors = { queued: palette.call, submitted: palette.enqueue, running: palette[commandInkName(kind, direction)] }
  const facts = stages.map(({ name, ns }): Fact => [
    <>
      <span className="swatch" style={{ background: colors[name] }} />
      {stageTitles[name]}
    </>,
    ns < 0 ? `unknown: stamps out of order by ${formatNs(-ns)}` : known(ns, formatNs),
  ])
  return (
    <Facts title="Stages" facts={[...facts, ['Start', formatMoment(startNs)]]}>
      <div className="stage-bar">
        {stages.map(({ name, ns }) => ns > 0 && <span key={name} style={{ flexGrow: ns, background: colors[name] }} />)}
      </div>
    </Facts>
  )
}
