import { plain } from '../../core/text.ts'
import { errorName } from '../../core/trace/error-names.ts'
import { Role } from '../../core/trace/model.ts'
import type { TraceRef } from '../../protocol/protocol.ts'
import { useQuery } from '../bridge/queries.ts'
import { Callout } from '../controls/Callout.tsx'
import { Loaded } from '../controls/Empty.tsx'
import { CallStack } from './CallStack.tsx'
import { Facts } from './Facts.tsx'
import { linkList } from './parts.tsx'
import { Source } from './Source.tsx'
import { callFacts } from './words.ts'

const eventTitles: Readonly<Record<number, string>> = {
  [Role.wait]: 'Waited for',
  [Role.poll]: 'Found unfinished',
  [Role.pollFinished]: 'Found finished',
}

/** The Details panel for a host call that enqueued no command. */
export function CallDetails({ trace, call }: { trace: TraceRef; call: number }) {
  return (
    <Loaded answer={useQuery('commands.callDetails', { trace, call }, { keep: true })}>
      {(details) => {
        const { name, role, status, queue, kernel, memory, build, events, lastEnqueued, stack, source } = details
        return (
          <article className="details" aria-label={`Call of ${name}`}>
            <header className="toolbar">
              <h2 className="clip">{name}</h2>
              <span className="muted clip">
                {role === Role.recorder ? 'Queuescope held the thread to collect timestamps' : 'host call'}
              </span>
            </header>
            {status < 0 && <Callout tone="error">It failed with {errorName(status)}.</Callout>}
            <div className="details-columns wide">
              <Facts title="Call" facts={callFacts(details)} />
              <Facts
                title="Acted on"
                facts={[
                  ['Queue', queue],
                  ['Last command', lastEnqueued && linkList(lastEnqueued)],
                  [eventTitles[role] ?? 'Event of', events && linkList(events)],
                  ['Kernel', kernel],
                  ['Memory', memory],
                  ['Kernels', build?.kernels.join(', ')],
                  ['Options', build?.options && <code>{build.options}</code>],
                ]}
              />
            </div>
            {build?.log && (
              <pre className="block" aria-label="Build log">
                {plain(build.log)}
              </pre>
            )}
            {stack.length > 0 && <CallStack key={`${details.thread} ${details.enterNs}`} stack={stack} />}
            {source && <Source excerpt={source} />}
          </article>
        )
      }}
    </Loaded>
  )
}
