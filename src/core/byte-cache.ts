/** Where derived values are kept. It may lose them, or keep none at all. */
export interface ByteCache {
  get(key: string): Uint8Array | undefined | null
  put(key: string, bytes: Uint8Array): void
}

export function memoryCache(): ByteCache {
  const entries = new Map<string, Uint8Array>()
  return { get: (key) => entries.get(key), put: (key, bytes) => void entries.set(key, bytes.slice()) }
}

export function getJson<Value>(cache: ByteCache, key: string): Value | undefined {
  const bytes = cache.get(key)
  return bytes ? (JSON.parse(new TextDecoder().decode(bytes)) as Value) : undefined
}

export function putJson(cache: ByteCache, key: string, value: unknown): void {
  cache.put(key, new TextEncoder().encode(JSON.stringify(value)))
}

/** Gives the JSON value that is stored under this name and key, and computes it first if there is none. */
export type Remember = <Value>(name: string, key: unknown, compute: () => Value) => Value

export const rememberNothing: Remember = (_name, _key, compute) => compute()

export function rememberIn(cache: ByteCache): Remember {
  return <Value>(name: string, key: unknown, compute: () => Value): Value => {
    const entry = `${name}/${JSON.stringify(key)}`
    const known = getJson<Value>(cache, entry)
    if (known !== undefined) return known
    const value = compute()
    putJson(cache, entry, value)
    return value
  }
}
