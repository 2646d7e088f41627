import { zstdDecompressSync } from 'node:zlib'
import { memoryCache, type ByteCache } from '../../../core/byte-cache.ts'
import { codeFingerprint } from '../../fingerprint.ts'
import { compress } from './blocks/codec.ts'
import type { Connection } from './connection.ts'
import { purgeBlobs } from './purge.ts'

/**
 * What other code cached counts as missing. Nothing is kept for a repetition that was still growing when this was
 * called, or in a library that cannot be written.
 */
export function cacheOf(connection: Connection, repetitionId: number): ByteCache {
  if (!connection.get('SELECT 1 FROM repetitions WHERE id = ? AND whole', repetitionId)) return memoryCache()
  const select = 'SELECT bytes FROM caches WHERE repetition_id = ? AND key = ? AND version = ?'
  const insert = 'INSERT OR REPLACE INTO caches SELECT id, ?, ?, ? FROM repetitions WHERE id = ? AND whole'
  let purged = false
  return {
    get(key) {
      const row = connection.get<{ bytes: Buffer }>(select, repetitionId, key, codeFingerprint())
      try {
        return row && zstdDecompressSync(row.bytes, { chunkSize: Math.max(4 * row.bytes.length, 1024) })
      } catch {
        // A damaged value is worked out again.
        return undefined
      }
    },
    put(key, bytes) {
      connection.ifPossible(() => {
        if (!purged)
          purgeBlobs(connection, 'caches', 'repetition_id = ? AND version != ?', repetitionId, codeFingerprint())
        purged = true
        connection.run(insert, key, codeFingerprint(), compress(bytes), repetitionId)
      })
    },
  }
}
