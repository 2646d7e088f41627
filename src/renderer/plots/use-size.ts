import { useCallback, useState } from 'react'

/** Follows the inner size of the element that gets the returned ref. It is zero until the element is laid out. */
export function useSize<Target extends HTMLElement>() {
  const [size, setSize] = useState({ width: 0, height: 0 })
  const ref = useCallback((element: Target) => {
    const observer = new ResizeObserver(() => setSize({ width: element.clientWidth, height: element.clientHeight }))
    observer.observe(element)
    return () => observer.disconnect()
  }, [])
  return [ref, size] as const
}
