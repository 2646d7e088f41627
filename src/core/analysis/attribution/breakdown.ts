import type { Breakdown } from '../../run/summary.ts'

/** In the order in which to show them. */
export const breakdownTitles: Readonly<Record<keyof Breakdown, string>> = {
  computeOnlyNs: 'Compute only',
  bothNs: 'Compute and transfer',
  transferOnlyNs: 'Transfer only',
  setUpNs: 'Idle: set-up and compilation',
  tearDownNs: 'Idle: tear-down',
  hostBlockedNs: 'Idle: host blocked in a call',
  hostBusyNs: 'Idle: host busy',
  unsubmittedNs: 'Idle: not submitted',
  dependencyNs: 'Idle: waiting for work elsewhere',
  launchNs: 'Idle: ready, not started',
  recorderNs: 'Idle: held by the recorder',
  unexplainedNs: 'Idle: unexplained',
}

export const breakdownParts = Object.entries(breakdownTitles) as [part: keyof Breakdown, title: string][]
