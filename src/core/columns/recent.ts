import QuickLRU from 'quick-lru'

/** `compute`, with the results for the last `count` keys kept, and at times up to twice as many. */
export function keepingRecent<Key, Value>(count: number, compute: (key: Key) => Value): (key: Key) => Value {
  const recent = new QuickLRU<Key, Value>({ maxSize: count })
  return (key) => {
    if (!recent.has(key)) recent.set(key, compute(key))
    return recent.get(key)!
  }
}
