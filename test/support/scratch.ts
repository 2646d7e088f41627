import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

/** An empty folder. `atEnd` is given the function that removes it: `onTestFinished` or `afterAll`, say. */
export function temporaryFolder(atEnd: (remove: () => void) => void, prefix = 'queuescope-test-'): string {
  const folder = mkdtempSync(join(tmpdir(), prefix))
  atEnd(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }))
  return folder
}
