/** Computes a value once for each object, and lets it go with the object. Only the first call's `rest` is used. */
export function oncePer<Key extends object, Rest extends unknown[], Value>(
  compute: (key: Key, ...rest: Rest) => Value,
): (key: Key, ...rest: Rest) => Value {
  const values = new WeakMap<Key, Value>()
  return (key, ...rest) => {
    if (!values.has(key)) values.set(key, compute(key, ...rest))
    return values.get(key)!
  }
}
