import { firstAbove } from '../../columns/order.ts'

/** A set of commands as stretches of ids. */
export class CommandStretches {
  /** Ascending: the first of a stretch, its end, the first of the next, and so on. */
  readonly #edges: number[] = []

  constructor(stretches: readonly { readonly firstCommand: number; readonly endCommand: number }[]) {
    const edges = this.#edges
    for (const { firstCommand, endCommand } of stretches.toSorted((a, b) => a.firstCommand - b.firstCommand)) {
      if (firstCommand >= endCommand) continue
      if (firstCommand <= edges.at(-1)!) edges.push(Math.max(edges.pop()!, endCommand))
      else edges.push(firstCommand, endCommand)
    }
  }

  /** Its parts within a block, as rows of that block. */
  within({ first, end }: { readonly first: number; readonly end: number }): [from: number, to: number][] {
    const edges = this.#edges
    const parts: [number, number][] = []
    for (let at = firstAbove(edges, first) & ~1; edges[at] < end; at += 2) {
      parts.push([Math.max(edges[at], first) - first, Math.min(edges[at + 1], end) - first])
    }
    return parts
  }
}
