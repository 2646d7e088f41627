/**
 * The median of repetitions is always one of them, so that it is the time of the repetition which a run shows. Of an
 * even number it is the lower of the middle two. `items` must not be empty.
 */
export function medianRepetition<Item>(items: readonly Item[], timeOf: (item: Item) => number): Item {
  return items.toSorted((a, b) => timeOf(a) - timeOf(b))[(items.length - 1) >> 1]
}

export const medianTime = (times: readonly number[]): number => medianRepetition(times, Number)
