import type { Trace } from '../trace/model.ts'

/** Remembers the last answer for each trace, for as long as the trace lives. Arguments are compared as JSON. */
export function lastAnswer<Question extends readonly unknown[], Answer>(
  ask: (trace: Trace, ...question: Question) => Answer,
): (trace: Trace, ...question: Question) => Answer {
  const answers = new WeakMap<Trace, { key: string; answer: Answer }>()
  return (trace, ...question) => {
    const key = JSON.stringify(question)
    if (answers.get(trace)?.key !== key) answers.set(trace, { key, answer: ask(trace, ...question) })
    return answers.get(trace)!.answer
  }
}
