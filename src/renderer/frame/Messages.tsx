import { Square, X } from 'lucide-react'
import { useJobs } from '../bridge/jobs.ts'
import { Spinner } from '../controls/Empty.tsx'
import { IconButton } from '../controls/IconButton.tsx'
import { dismiss, useNotices } from '../state/notices.ts'

export function JobBars() {
  return useJobs().jobs.map(({ key, title, progress, stopping, stop }) => (
    <div key={key} className="job toolbar" role="group" aria-label={title}>
      <Spinner />
      <strong className="clip">{title}</strong>
      <span className="muted clip spacer">{stopping ? 'Stopping…' : progress?.message}</span>
      {progress?.fraction !== undefined && <progress value={progress.fraction} aria-label="Progress" />}
      <button disabled={stopping} onClick={stop}>
        <Square size={11} fill="currentColor" />
        Stop
      </button>
    </div>
  ))
}

export function Notices() {
  return (
    <div className="notices" aria-live="polite">
      {useNotices().notices.map(({ key, title, text, tone = 'info', action }) => (
        <div key={key} className={`notice card toolbar tone-${tone}`} role={tone === 'error' ? 'alert' : 'status'}>
          <div>
            {title && <h3>{title}</h3>}
            {text}
          </div>
          {action && (
            <button
              onClick={() => {
                dismiss(key)
                action.run()
              }}
            >
              {action.name}
            </button>
          )}
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(key)} />
        </div>
      ))}
    </div>
  )
}
