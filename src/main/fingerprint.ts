import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

/** The build puts the fingerprint here. */
declare const builtFingerprint: string | undefined

/** Whatever is derived from a run is worked out by the code in these. */
const folders = ['src/core', 'src/main/library']

export function fingerprintOf(root: string): string {
  // Every command imports this file, and a build never gets here.
  const { createHash } = process.getBuiltinModule('node:crypto')
  const hash = createHash('sha256').update(readFileSync(join(root, 'package.json')))
  for (const folder of folders) {
    const names = readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
    for (const name of names.filter((file) => file.endsWith('.ts')).sort()) {
      hash.update(name).update(readFileSync(join(root, folder, name)))
    }
  }
  return hash.digest('hex').slice(0, 16)
}

let fingerprint = typeof builtFingerprint === 'string' ? builtFingerprint : undefined

/** Changes with the code that derives findings, verdicts and indexes. A build and its source have the same. */
export const codeFingerprint = (): string => (fingerprint ??= fingerprintOf(join(import.meta.dirname, '../..')))
