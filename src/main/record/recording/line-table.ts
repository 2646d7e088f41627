// A sequence in a DWARF 5 line table starts in file 1, but addr2line 2.40 takes it to start in file 0. A function from a
// header then gets its line with the name of the file that included it, and would pass for the user's own.
import { resolve } from 'node:path'

export interface FileSpan {
  readonly begin: number
  readonly end: number
  readonly file: string
}

const entriesOf = (table = '') =>
  Array.from(table.matchAll(/^ +\d+\t(?:(\d+)\s+)?(?:.*?\): )?(.*)$/gm), ([, folder, name]) => ({
    folder: +folder,
    name,
  }))

/** From `readelf --debug-dump=rawline`: the addresses that lie in a file 1 which is not file 0, and that file. */
export function spansInFirstFile(dump: string): FileSpan[] {
  return dump.split(/^ {2}Offset: /m).flatMap((unit) => {
    if (!/DWARF Version: +5/.test(unit)) return []
    const [, folderTable, fileTable, statements = ''] = unit.split(
      /^ (?:The \w+ (?:Name )?Table|Line Number Statements).*/m,
    )
    const folders = entriesOf(folderTable).map(({ name }) => name)
    const [main, file] = entriesOf(fileTable)
      .slice(0, 2)
      .map(({ folder, name }) => resolve(folders[0] ?? '', folders[folder] ?? '', name))
    if (!file || file === main) return []
    return statements.split('End of Sequence').flatMap((sequence) => {
      const addressesIn = (text: string) => Array.from(text.matchAll(/ to (0x[\da-f]+)/g), ([, address]) => +address)
      const change = sequence.search(/Set File Name|$/)
      const before = addressesIn(sequence.slice(0, change))
      // The last row in this file reaches to the next row, or to the end of the sequence.
      const next = /(?:Special opcode.*? to (0x[\da-f]+)|Copy)/.exec(sequence.slice(change))
      const end = addressesIn(sequence.slice(0, next ? change + next.index + next[0].length : undefined)).at(-1)
      return before.length > 0 && /Special opcode|Copy/.test(sequence.slice(0, change))
        ? [{ begin: before[0], end: end!, file }]
        : []
    })
  })
}
