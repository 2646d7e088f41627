import { basename } from 'node:path'
import { InputError } from '../../../core/errors.ts'
import type { Trace } from '../../../core/trace/model.ts'
import { hasMagic } from './qscope/layout.ts'
import { fileRefusal, located } from './refusal.ts'
import type { RunFile } from './run-file.ts'
import { asText, withSource, type ReadOptions, type Source } from './source.ts'

function runOf(fileName: string, format: string, traces: readonly Trace[]): RunFile {
  return {
    name: fileName.replace(/(?<=.)\.\w+(\.gz)?$/i, ''),
    notes: '',
    status: 'complete',
    origin: { type: 'file', fileName, format },
    details: {},
    repetitions: traces.map((trace) => ({ trace, warmup: false, complete: true, wallNs: null })),
  }
}

async function readSource(fileName: string, source: Source, signal?: AbortSignal): Promise<RunFile> {
  if (!source.head) throw new InputError('The file is empty.')
  if (hasMagic(source.head)) return (await import('./qscope/read.ts')).readQscope(source, signal)
  if (source.head.toString('latin1', 0, 4) === 'PK\x03\x04') {
    throw new InputError('This is a zip archive or a spreadsheet. Unpack it, or save it as CSV.')
  }
  const text = await asText(source)
  if (/^\s*(\[\s*([{\]]|$)|\{)/.test(text.head ?? '')) {
    const { trace, format } = await (await import('./chrome/read.ts')).readChromeTrace(text)
    return runOf(fileName, format, [trace])
  }
  return runOf(fileName, 'CSV', await (await import('./csv/read.ts')).readCsv(text))
}

/** Reads a file of any format that can be imported, told by its content. */
export async function readRunFile(path: string, options: ReadOptions = {}): Promise<RunFile> {
  try {
    return await withSource(path, options, (source) => readSource(basename(path), source, options.signal))
  } catch (error) {
    throw fileRefusal('read', path, located(basename(path), error))
  }
}
