import { basename } from 'node:path'
import { InputError } from '../../../core/errors.ts'
import type { Trace } from '../../../core/trace/model.ts'
import { LibraryError } from '../store/connection.ts'
import { hasMagic } from './qscope/layout.ts'
import type { QscopeFile } from './qscope/read.ts'
import { fileRefusal, located } from './refusal.ts'
import type { RunFile } from './run-file.ts'
import { asText, isJson, withSource, type ReadOptions, type Source } from './source.ts'

const hostOnly = 'This trace holds no device commands that Queuescope knows, only work on the host.'

const noted = (trace: Trace): Trace =>
  trace.commands.length > 0 ? trace : { ...trace, notes: [hostOnly, ...trace.notes] }

function runOf(fileName: string, format: string, traces: readonly Trace[]): RunFile {
  return {
    name: fileName.replace(/(?<=.)\.\w+(\.gz)?$/i, ''),
    notes: '',
    status: 'complete',
    origin: { type: 'file', fileName, format },
    details: {},
    repetitions: traces.map((trace) => ({ trace: noted(trace), warmup: false, complete: true, wallNs: null })),
  }
}

async function readSource(fileName: string, source: Source, signal?: AbortSignal): Promise<RunFile | QscopeFile> {
  if (!source.head) throw new InputError('The file is empty.')
  if (hasMagic(source.head)) return (await import('./qscope/read.ts')).readQscope(source, signal)
  if (source.head.toString('latin1', 0, 4) === 'PK\x03\x04') {
    throw new InputError('This is a zip archive or a spreadsheet. Unpack it, or save it as CSV.')
  }
  if (isJson(source.head)) {
    const text = await asText(source, { strict: false })
    const { trace, format } = await (await import('./chrome/read.ts')).readChromeTrace(text)
    return runOf(fileName, format, [trace])
  }
  const text = await asText(source, { strict: true })
  const { isXrtTimeline, readXrtTimeline } = await import('./csv/xrt.ts')
  if (isXrtTimeline(text.head ?? '')) return runOf(fileName, 'Xilinx XRT', [await readXrtTimeline(text)])
  return runOf(fileName, 'CSV', await (await import('./csv/read.ts')).readCsv(text))
}

/** Gives `use` a file of any format that can be imported, told by its content. The file is open until `use` ends. */
export async function withRunFile<Result>(
  path: string,
  options: ReadOptions,
  use: (file: RunFile | QscopeFile) => Promise<Result>,
): Promise<Result> {
  try {
    return await withSource(path, options, async (source) =>
      use(await readSource(basename(path), source, options.signal)),
    )
  } catch (error) {
    throw error instanceof LibraryError ? error : fileRefusal('read', path, located(basename(path), error))
  }
}
