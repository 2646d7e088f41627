import { useState, type KeyboardEvent, type PointerEvent, type ReactNode } from 'react'
import './plots.css'
import { useSize } from './use-size.ts'

export interface FigureProps {
  /** What it shows, for a screen reader. */
  readonly label: string
  /** In pixels. Without it the figure fills its box. */
  readonly height?: number
}

export interface Size {
  readonly width: number
  readonly height: number
}

/** Attributes for a mark that shows `tip` under the pointer, and can be picked by mouse or keyboard. */
export function markProps(tip: string, onPick?: () => void) {
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== 'Enter' && event.key !== ' ') return
    event.preventDefault()
    onPick?.()
  }
  return {
    'data-tip': tip,
    ...(onPick && { role: 'button', tabIndex: 0, 'aria-label': tip, onClick: onPick, onKeyDown }),
  }
}

/** An SVG of its box's size, with a tooltip for its marks. */
export function Figure({
  label,
  height,
  legend,
  children,
}: FigureProps & { legend?: ReactNode; children(size: Size): ReactNode }) {
  const [ref, size] = useSize<HTMLDivElement>()
  const [tip, setTip] = useState<{ text: string; x: number; y: number }>()

  function follow({ target, currentTarget, clientX, clientY }: PointerEvent) {
    const text = (target as Element).closest('[data-tip]')?.getAttribute('data-tip')
    const box = currentTarget.getBoundingClientRect()
    setTip(text ? { text, x: clientX - box.left, y: clientY - box.top } : undefined)
  }

  return (
    <figure className="plot" aria-label={label} style={{ height }}>
      {legend && <figcaption>{legend}</figcaption>}
      <div ref={ref} className="plot-area" onPointerMove={follow} onPointerLeave={() => setTip(undefined)}>
        {size.width > 0 && <svg {...size}>{children(size)}</svg>}
        {tip && (
          <div
            className="plot-tip"
            style={{
              ...(tip.x < size.width / 2 ? { left: tip.x + 12 } : { right: size.width - tip.x + 12 }),
              ...(tip.y < size.height / 2 ? { top: tip.y } : { bottom: size.height - tip.y }),
            }}
          >
            {tip.text}
          </div>
        )}
      </div>
    </figure>
  )
}
