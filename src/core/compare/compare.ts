import { figureChanges, findingChanges, groupChanges } from './changes.ts'
import { differencesOf } from './differences.ts'
import { judge } from './judge.ts'
import type { ComparedRun, Comparison, Side } from './model.ts'
import { notesOf, sentenceOf } from './sentence.ts'

function comparedRun({
  run: { id, name, status },
  summary: { scope, headline },
  loop,
  spansNs,
  wallsNs,
}: Side): ComparedRun {
  return { id, name, status, scope, headline, iterations: loop?.iterations, spansNs, wallsNs }
}

/** The second run against the first. */
export function compareSides(first: Side, second: Side): Comparison {
  const judgement = judge(first, second)
  const facts = {
    ...judgement,
    first: comparedRun(first),
    second: comparedRun(second),
    figures: figureChanges(first, second),
    kernels: groupChanges(first.kernels, second.kernels),
    transfers: groupChanges(first.transfers, second.transfers),
    findings: findingChanges(first.summary.findings, second.summary.findings),
    differences: differencesOf(first, second),
  }
  // The answer comes first in the JSON too.
  return { ...judgement, sentence: sentenceOf(facts, first, second), notes: notesOf(facts, first, second), ...facts }
}
