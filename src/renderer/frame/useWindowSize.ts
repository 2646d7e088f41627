import { useSyncExternalStore } from 'react'

function onResize(listener: () => void) {
  addEventListener('resize', listener)
  return () => removeEventListener('resize', listener)
}

export const useWindowSize = (side: 'innerWidth' | 'innerHeight'): number =>
  useSyncExternalStore(onResize, () => window[side])
