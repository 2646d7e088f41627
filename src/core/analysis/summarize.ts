import type { Trace } from '../trace/model.ts'
import { commandsInScope, scopeName, type Scope } from '../trace/scope.ts'
import { figuresOf } from './figures.ts'
import { headline } from './headline.ts'
import type { Circumstances, Summary } from './summary.ts'

export function summarize(trace: Trace, scope: Scope, circumstances: Circumstances): Summary {
  const devices = figuresOf(trace, scope).map((figures) => {
    const bothNs = figures.computeNs + figures.transferNs + figures.idleNs - figures.spanNs
    const breakdown = {
      computeOnlyNs: figures.computeNs - bothNs,
      bothNs,
      transferOnlyNs: figures.transferNs - bothNs,
      setUpNs: 0,
      tearDownNs: 0,
      hostBlockedNs: 0,
      hostBusyNs: 0,
      unsubmittedNs: 0,
      dependencyNs: 0,
      launchNs: 0,
      unexplainedNs: figures.idleNs,
    }
    return { ...figures, hideableNs: null, breakdown }
  })
  return {
    scope: scopeName(scope),
    commandCount: commandsInScope(trace, scope).reduce((count, inScope) => count + inScope, 0),
    headline: headline(trace, devices, circumstances.status),
    devices,
    findings: [],
  }
}
