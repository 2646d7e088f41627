import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { app } from 'electron'
import type { z } from 'zod'

const fileOf = (name: string) => join(app.getPath('userData'), `${name}.json`)

/** The schema must have a fallback: a missing or damaged file only means that nothing is remembered. */
export function recall<Value>(name: string, schema: z.ZodType<Value>): Value {
  try {
    return schema.parse(JSON.parse(readFileSync(fileOf(name), 'utf8')))
  } catch {
    return schema.parse(undefined)
  }
}

export function remember(name: string, value: unknown): void {
  try {
    mkdirSync(app.getPath('userData'), { recursive: true })
    writeFileSync(fileOf(name), JSON.stringify(value))
  } catch {
    // A full or read-only disk must not get in the way of reading a run.
  }
}
