import type { RunDraft } from '../../store/draft.ts'
import { checkTrace } from './check.ts'
import type { QscopeFile } from './read.ts'

/** Holds a few blocks at a time. If this throws, discard the draft: nobody may read what it holds. */
export async function storeQscope(draft: RunDraft, file: QscopeFile): Promise<void> {
  for await (const { header, lengths, blocks, warmup, complete, wallNs } of file.stream) {
    const writer = draft.beginRepetition({ warmup })
    for await (const { table, name, first, column } of blocks) writer.writeColumn(`${table}.${name}`, first, column)
    writer.publish(header, lengths)
    checkTrace(writer.source())
    writer.finish({ complete, wallNs })
  }
}
