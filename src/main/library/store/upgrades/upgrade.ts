import type Sqlite from 'better-sqlite3'
import { largeTables, upgradeSteps } from './steps.ts'

/** "QSCP" */
const applicationId = 0x51534350

export const libraryVersion = upgradeSteps.length

/** 0 for an empty file; null for another program's database. */
export function versionOf(database: Sqlite.Database): number | null {
  const sql = `SELECT application_id AS id, user_version AS version, (SELECT count(*) FROM sqlite_schema) AS tables
    FROM pragma_application_id, pragma_user_version`
  const { id, version, tables } = database.prepare(sql).get() as { id: number; version: number; tables: number }
  return id === applicationId || (id === 0 && version === 0 && tables === 0) ? version : null
}

/** All or nothing. */
export function upgrade(database: Sqlite.Database): void {
  // Both take effect only while the file is empty.
  database.pragma('page_size = 16384')
  database.pragma('auto_vacuum = INCREMENTAL')
  database
    .transaction(() => {
      // Another process may have done it meanwhile.
      const version = versionOf(database)!
      if (version >= libraryVersion) return
      for (const step of upgradeSteps.slice(version)) database.exec(step)
      database.pragma(`application_id = ${applicationId}`)
      database.pragma(`user_version = ${libraryVersion}`)
    })
    .immediate()
}

/**
 * Makes an empty database in memory read like the upgrade of an old library that cannot be written. It gets upgraded
 * copies of the small tables. SQLite finds the large ones in the attached file.
 */
export function upgradeInMemory(memory: Sqlite.Database, address: string, version: number): void {
  memory.pragma('foreign_keys = OFF')
  for (const step of upgradeSteps.slice(0, version)) memory.exec(step)
  memory.prepare('ATTACH ? AS file').run(address)
  const tables = memory.prepare(`SELECT name FROM main.sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'`)
  memory.transaction(() => {
    const names = tables.pluck().all() as string[]
    for (const name of names.filter((table) => !largeTables.includes(table))) {
      memory.exec(`DELETE FROM main.${name}; INSERT INTO main.${name} SELECT * FROM file.${name}`)
    }
    for (const step of upgradeSteps.slice(version)) memory.exec(step)
    for (const name of names.filter((table) => largeTables.includes(table))) memory.exec(`DROP TABLE main.${name}`)
  })()
  memory.pragma('query_only = ON')
}
