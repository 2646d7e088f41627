import { apis, type ApiName } from './format.ts'

export interface Field {
  readonly name: string
  /** 0 for a field that runs to the record's end. */
  readonly words: number
  readonly isOptional: boolean
}

export function fieldsOf(api: ApiName): Field[] {
  return [...apis[api].matchAll(/(\w+)(?:\[(\d)\]|(\.\.\.))?(\?)?/g)].map(([, name, words = '1', rest, optional]) => ({
    name,
    words: rest ? 0 : Number(words),
    isOptional: optional !== undefined,
  }))
}
