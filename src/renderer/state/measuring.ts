import { create } from 'zustand'

type Measurement = 'recording' | 'tuning' | 'calibration'

/** One at a time: two would disturb each other's timings. */
export const useMeasuring = create<{ active: Measurement | null }>(() => ({ active: null }))

export const useIsMeasuring = (): boolean => useMeasuring(({ active }) => active !== null)

export function measuring<Result>(active: Measurement, work: () => Promise<Result>): Promise<Result> {
  useMeasuring.setState({ active })
  return work().finally(() => useMeasuring.setState({ active: null }))
}

export const waitSentence = (active: Measurement): string =>
  `A ${active} is under way, and two measurements would disturb each other. Wait for it, or stop it.`
