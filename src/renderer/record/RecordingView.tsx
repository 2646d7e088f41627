import { useEffect, useRef } from 'react'
import { Callout } from '../controls/Callout.tsx'
import { Loading } from '../controls/Empty.tsx'
import { pages } from '../pages.ts'
import { useView } from '../state/view.ts'
import { Verdict } from '../verdict/Verdict.tsx'
import { togglePause, useRecording } from './recording.ts'
import './record.css'

function LiveOutput({ text }: { text: string }) {
  const box = useRef<HTMLPreElement>(null)
  useEffect(() => void box.current!.scrollTo({ top: box.current!.scrollHeight }), [text])
  return (
    <pre ref={box} className="block live-output" aria-label="Output">
      {text}
    </pre>
  )
}

export function RecordingView() {
  const { recording } = useRecording()
  const hasTrace = useView((view) => view.trace !== null)
  const timeline = pages.find(({ id }) => id === 'timeline')
  if (!recording) return null
  const { name, hang, output, paused, stop } = recording
  const waiting = paused
    ? 'The program is running. Nothing is recorded while this is paused.'
    : 'Waiting for the first commands…'
  return (
    <div className="column">
      <header className="run-header toolbar">
        <h1 className="clip">{name}</h1>
        <span className={`badge tone-${paused ? 'warning' : 'note'}`}>{paused ? 'Paused' : 'Recording'}</span>
        {paused !== undefined && (
          <button
            className={paused ? 'primary' : undefined}
            title="The program goes on either way"
            onClick={togglePause}
          >
            {paused ? 'Resume' : 'Pause'}
          </button>
        )}
      </header>
      {hang && (
        <div className="hang">
          <Callout tone="warning">
            <h3>The program seems to hang</h3>
            <p>{hang.message}</p>
            <p className="muted">{hang.fix}</p>
            <div className="toolbar">
              <button className="primary" onClick={stop}>
                Stop and keep the run
              </button>
              <span className="muted">It goes on until you stop it.</span>
            </div>
          </Callout>
        </div>
      )}
      {hasTrace && <Verdict />}
      <div className="fill">{hasTrace && timeline ? <timeline.component /> : <Loading text={waiting} />}</div>
      {output && <LiveOutput text={output} />}
    </div>
  )
}
