import { findCauses } from './attribution/causes.ts'
import { findDataFlow, type DataFlow } from './attribution/data-flow.ts'
import { Holds } from './attribution/holds.ts'
import { buildGraph } from './graph/graph.ts'
import type { Graph } from './graph/model.ts'
import { correctnessRules } from './rules/faults/correctness.ts'
import { luckSentence } from './rules/gate.ts'
import type { LossFinding } from './rules/lost-time/loss.ts'
import { lostTimeByDevice } from './rules/lost-time/lost-time.ts'
import { maxEvidence, ruleContext } from './rules/faults/rule.ts'
import type { RunStatus } from '../run/model.ts'
import type { Trace } from '../trace/model.ts'
import { scopeName, type Scope } from '../trace/scope.ts'
import { headline } from './headline.ts'
import type { Circumstances, Finding, Severity, Summary } from '../run/summary.ts'

/** A summary, with what the window needs to answer further questions. */
export interface Analysis {
  readonly summary: Summary
  readonly graph: Graph
  /** For `whyHere`. */
  readonly holds: Holds
  /** Commands, earliest first. */
  readonly criticalPath: Uint32Array
}

/** What is the same in every scope. */
interface Groundwork {
  readonly holds: Holds
  readonly flow: DataFlow
  readonly faults: Map<RunStatus, Finding[]>
}

const groundworks = new WeakMap<Trace, Groundwork>()

function groundworkOf(trace: Trace): Groundwork {
  const graph = buildGraph(trace)
  return { holds: new Holds(trace, graph), flow: findDataFlow(trace, graph), faults: new Map() }
}

/** Keeps the graph for as long as the trace lives, so that another scope costs less. */
export function analyze(trace: Trace, scope: Scope, circumstances: Circumstances): Analysis {
  if (!groundworks.has(trace)) groundworks.set(trace, groundworkOf(trace))
  return analysisOn(groundworks.get(trace)!, scope, circumstances)
}

/** Keeps nothing. */
export function summarize(trace: Trace, scope: Scope, circumstances: Circumstances): Summary {
  return analysisOn(groundworks.get(trace) ?? groundworkOf(trace), scope, circumstances).summary
}

function analysisOn({ holds, flow, faults }: Groundwork, scope: Scope, circumstances: Circumstances): Analysis {
  const { trace, graph } = holds
  const { status } = circumstances
  const context = ruleContext(trace, scope, circumstances, graph)
  if (!faults.has(status))
    faults.set(
      status,
      correctnessRules.flatMap((rule) => rule(context)),
    )
  const causes = findCauses(holds, flow, scope, context.inScope, circumstances)
  const losses = lostTimeByDevice(causes).map(ranked)
  const devices = causes.devices.map(({ summary }) => summary)
  const described = devices.map((device, i) => ({
    ...device,
    mainPhase: causes.devices[i].mainPhase,
    leading: losses[i].find(({ severity }) => severity === 'warning'),
  }))
  const findings = ranked([...faults.get(status)!, ...acrossDevices(losses.flat())])
  const summary = {
    scope: scopeName(scope),
    commandCount: context.inScope.reduce((count, isIn) => count + isIn, 0),
    headline: [headline(trace, described, status), luckSentence(findings)].filter(Boolean).join(' '),
    devices,
    findings,
  }
  return { summary, graph, holds, criticalPath: causes.criticalPath }
}

const severities: readonly Severity[] = ['error', 'warning', 'note']
const bySeverity = (a: Finding, b: Finding) => severities.indexOf(a.severity) - severities.indexOf(b.severity)

/** Errors first, then the largest cost. */
function ranked<F extends Finding>(findings: readonly F[]): F[] {
  const isError = ({ severity }: Finding) => Number(severity === 'error')
  return findings.toSorted((a, b) => isError(b) - isError(a) || b.costNs - a.costNs || bySeverity(a, b))
}

/** One finding for each rule. Devices run side by side, so their costs do not add up: the worst one speaks for all. */
function acrossDevices(losses: readonly LossFinding[]): Finding[] {
  return [...Map.groupBy(losses, ({ rule }) => rule).values()].map((alike) => {
    const { rule, severity, message, fix, costNs } = ranked(alike).sort(bySeverity)[0]
    return {
      rule,
      severity,
      message:
        alike.length > 1 ? `${message} ${alike.length} devices show this; the figures are for the worst.` : message,
      fix,
      count: alike.reduce((sum, { count }) => sum + count, 0),
      commands: alike.flatMap(({ commands }) => commands).slice(0, maxEvidence),
      costNs,
    }
  })
}
