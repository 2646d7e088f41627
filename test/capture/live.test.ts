import { tmpdir } from 'node:os'
import { expect, test } from 'vitest'
import { Library } from '../../src/main/library/store/library.ts'
import { openRun } from '../../src/main/library/open.ts'
import { captureProgram } from '../../src/main/record/capture/capture.ts'
import { scratchLibrary } from '../store/support.ts'
import { programs } from './support.ts'

const compile = programs()

test('another reader gets answers for a run that is still recording, and none of them is kept', async () => {
  const library = scratchLibrary()
  const reader = Library.open(library.path)
  const stop = new AbortController()
  let live
  const onPublished = ({ run, commandCount }) => {
    if (commandCount < 11) return
    const open = openRun(reader, reader.run(run))
    live = { headline: open.summary().headline, commands: open.source.lengths.commands, sites: open.header.sites }
    stop.abort()
  }
  const command = [compile('endings'), 'finish', 'hang']
  const origin = { type: 'capture', command, cwd: tmpdir(), environment: {}, repeat: 1 }
  const { id } = await captureProgram(library, origin, {}, { signal: stop.signal, onPublished })

  expect(live).toMatchObject({ headline: expect.stringMatching(/^Still recording/), commands: 11 })
  expect(live.sites.some(({ file, line }) => file?.endsWith('endings.c') && line > 0)).toBe(true)
  expect(openRun(reader, reader.run(id)).summary().headline).not.toMatch(/Still recording/)
  reader.close()
})
