import { type KeyboardEvent, type PointerEvent, useRef } from 'react'

interface SplitterProps {
  readonly label: string
  /** Where the pane that it sizes lies. */
  readonly pane: 'left' | 'bottom'
  readonly size: number
  readonly min: number
  readonly max: number
  readonly onResize: (size: number) => void
}

const keySteps: Record<string, number> = { ArrowRight: 20, ArrowUp: 20, ArrowLeft: -20, ArrowDown: -20 }

export function Splitter({ label, pane, size, min, max, onResize }: SplitterProps) {
  const sizeAtZero = useRef(0)
  const along = (event: PointerEvent) => (pane === 'left' ? event.clientX : -event.clientY)
  const resize = (wanted: number) => onResize(Math.round(Math.max(min, Math.min(max, wanted))))

  function grab(event: PointerEvent) {
    event.preventDefault()
    event.currentTarget.setPointerCapture(event.pointerId)
    sizeAtZero.current = size - along(event)
  }

  function step(event: KeyboardEvent) {
    if (!(event.key in keySteps)) return
    event.preventDefault()
    resize(size + keySteps[event.key])
  }

  return (
    <div
      className={`splitter splitter-${pane}`}
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={pane === 'left' ? 'vertical' : 'horizontal'}
      aria-valuenow={size}
      aria-valuemin={min}
      aria-valuemax={max}
      onKeyDown={step}
      onPointerDown={grab}
      onPointerMove={(event) => {
        if (event.currentTarget.hasPointerCapture(event.pointerId)) resize(sizeAtZero.current + along(event))
      }}
    />
  )
}
