import type { Circumstances, Finding } from '../../../run/summary.ts'
import { buildGraph } from '../../graph/graph.ts'
import type { Graph } from '../../graph/model.ts'
import type { Trace } from '../../../trace/model.ts'
import { commandsInScope, type Scope } from '../../../trace/scope.ts'

export interface RuleContext {
  readonly trace: Trace
  readonly graph: Graph
  /** Lost time is judged within the scope. A fault is a fault wherever it is, so those rules read the whole trace. */
  readonly scope: Scope
  /** 1 for each command in the scope. */
  readonly inScope: Uint8Array
  readonly circumstances: Circumstances
}

/** One finding for each distinct problem, in any order; none when the trace lacks the data that the rule needs. */
export type Rule<Context extends RuleContext = RuleContext> = (context: Context) => Finding[]

/** The most commands that a finding gives as evidence. */
export const maxEvidence = 24

export function ruleContext(
  trace: Trace,
  scope: Scope,
  circumstances: Circumstances,
  graph: Graph = buildGraph(trace),
): RuleContext {
  return { trace, graph, scope, inScope: commandsInScope(trace, scope), circumstances }
}
