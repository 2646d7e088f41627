import { memoryCache, type ByteCache } from '../../../core/byte-cache.ts'
import { codeFingerprint } from '../../fingerprint.ts'
import type { Connection } from './connection.ts'

/**
 * What other code cached counts as missing. Nothing is kept for a repetition that was still growing when this was
 * called, or in a library that cannot be written.
 */
export function cacheOf(connection: Connection, repetitionId: number): ByteCache {
  if (!connection.get('SELECT 1 FROM repetitions WHERE id = ? AND whole', repetitionId)) return memoryCache()
  const select = 'SELECT bytes FROM caches WHERE repetition_id = ? AND key = ? AND version = ?'
  const insert = 'INSERT OR REPLACE INTO caches SELECT id, ?, ?, ? FROM repetitions WHERE id = ? AND whole'
  return {
    get: (key) => connection.get<{ bytes: Buffer }>(select, repetitionId, key, codeFingerprint())?.bytes,
    put: (key, bytes) =>
      connection.ifPossible(() => connection.run(insert, key, codeFingerprint(), bytes, repetitionId)),
  }
}
