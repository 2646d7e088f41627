import { create } from 'zustand'
import { useRecording } from '../record/recording.ts'

const useMeasuring = create(() => ({ active: false }))

/** Two measurements at once would disturb each other's timings. */
export function useIsMeasuring(): boolean {
  const recording = useRecording((state) => state.recording !== null)
  return useMeasuring((state) => state.active) || recording
}

export function measuring<Result>(work: () => Promise<Result>): Promise<Result> {
  useMeasuring.setState({ active: true })
  return work().finally(() => useMeasuring.setState({ active: false }))
}
