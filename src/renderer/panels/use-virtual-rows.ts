import { useRef, useState, type UIEvent, type WheelEvent } from 'react'

/** Chromium lays out no more than about 33 million device pixels. */
const maxScrollHeight = 8_000_000

/**
 * Which of `total` rows a scrolling box shows, when `visible` of them fit. A list too long for a pixel-true scrollbar is
 * squeezed onto it, so the wheel and keys move rows themselves and the scrollbar follows.
 */
export function useVirtualRows(total: number, visible: number, rowHeight: number) {
  const [wanted, setWanted] = useState(0)
  const scrollbar = useRef<HTMLDivElement>(null)
  const placedAt = useRef(0)
  const lastFirst = Math.max(0, total - visible)
  const travel = Math.min(lastFirst * rowHeight, maxScrollHeight)
  const current = useRef(0)

  function scrollTo(row: number) {
    setWanted((current.current = Math.max(0, Math.min(lastFirst, row))))
    if (!scrollbar.current) return
    scrollbar.current.scrollTop = lastFirst && (current.current / lastFirst) * travel
    placedAt.current = scrollbar.current.scrollTop
  }

  const first = Math.min(Math.round(wanted), lastFirst)
  return {
    first,
    scrollTo,
    /** Scrolls as little as will show a near row, and centres a far one. */
    reveal(row: number) {
      if (row < first - visible || row >= first + 2 * visible) scrollTo(row - Math.floor(visible / 2))
      else if (row < first) scrollTo(row)
      else if (row >= first + visible) scrollTo(row - visible + 1)
    },
    onWheel: (event: WheelEvent) => scrollTo(Math.min(current.current, lastFirst) + event.deltaY / rowHeight),
    scrollbar: {
      ref: scrollbar,
      onScroll({ currentTarget: { scrollTop } }: UIEvent) {
        if (scrollTop !== placedAt.current) setWanted((current.current = travel && (scrollTop / travel) * lastFirst))
        placedAt.current = scrollTop
      },
    },
    /** How much taller than the scrollbar's box its content must be. */
    travel,
  }
}
