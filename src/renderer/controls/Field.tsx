import { cloneElement, type ReactElement, type ReactNode, useId } from 'react'

interface FieldProps {
  readonly label: string
  readonly help?: string
  readonly error?: string
  /** Stands beside the control, such as a Browse button. */
  readonly beside?: ReactNode
  /** One input, select or textarea. */
  readonly children: ReactElement<{ id?: string; 'aria-describedby'?: string; 'aria-invalid'?: boolean }>
}

export function Field({ label, help, error, beside, children }: FieldProps) {
  const id = useId()
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <div className="toolbar">
        {cloneElement(children, { id, 'aria-describedby': `${id}help`, 'aria-invalid': error !== undefined })}
        {beside}
      </div>
      {(error ?? help) && <small id={`${id}help`}>{error ? <span className="error-text">{error}</span> : help}</small>}
    </div>
  )
}
