import { readFileSync } from 'node:fs'
import { registerHooks, stripTypeScriptTypes } from 'node:module'
import { basename, dirname } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { InputError, messageOf } from '../../../../core/errors.ts'
import type { WorkloadDescription } from '../../../../core/workload/model.ts'
import { nameFrom } from '../../../paths.ts'
import type { OpenCl } from '../api.ts'
import type { Located } from '../built-ins.ts'
import type { SourceNote } from '../protocol.ts'
import { describeExports } from './declarations.ts'

/** The workload's own modules by URL, named from its folder: where sites and error lines may point. */
export const workloadFiles = new Map<string, string>()

/** Sent as soon as it is read, so that the run keeps it even after a crash. */
export const keepSource = (path: string, text: string): unknown =>
  process.send!({ source: [path, text] } satisfies SourceNote)

export interface LoadedWorkload {
  readonly description: WorkloadDescription
  readonly folder: string
  readonly body: (cl: OpenCl, params: object) => unknown
}

let folder = ''

/** Node will not strip types under node_modules, where the built-in workloads are installed, so this does it. */
export function interceptModules(): void {
  registerHooks({
    resolve(specifier, context, next) {
      if (specifier !== 'queuescope') return next(specifier, context)
      throw new Error("queuescope exports only types: write `import type { Workload } from 'queuescope'`.")
    },
    load(url, context, next) {
      const path = url.startsWith('file:') ? fileURLToPath(url) : ''
      if (!/\.m?[jt]s$/.test(path) || nameFrom(folder, path).includes('node_modules')) return next(url, context)
      const text = new TextDecoder().decode(readFileSync(path))
      workloadFiles.set(url, nameFrom(folder, path))
      keepSource(path, text)
      const isModule = path.endsWith('ts') || /^\s*(import|export)\s/m.test(text)
      if (!isModule) return next(url, context)
      return { format: 'module', source: withoutTypes(text, path), shortCircuit: true }
    },
  })
}

/** JavaScript goes through it too: V8's own syntax errors in a module do not say where they are. */
function withoutTypes(text: string, path: string): string {
  try {
    return stripTypeScriptTypes(text)
  } catch (error) {
    const line = /^[^\n]*:(\d+)\n/.exec((error as Error).stack ?? '')?.[1]
    throw new Error(`${basename(path)}${line ? `:${line}` : ''}: ${messageOf(error)}`, { cause: error })
  }
}

/** An error's message, led by the workload's line that it came from. */
export function explain(error: unknown): string {
  const frames = error instanceof Error ? (error.stack ?? '') : ''
  const own = [...frames.matchAll(/^\s+at .*?(file:\/\/\S+):(\d+):\d+\)?$/gm)].find(([, url]) => workloadFiles.has(url))
  const kind =
    error instanceof Error && error.name !== 'Error' && !(error instanceof InputError) ? `${error.name}: ` : ''
  return `${own ? `${basename(workloadFiles.get(own[1])!)}:${own[2]}: ` : ''}${kind}${messageOf(error)}`
}

export async function loadWorkload(located: Located): Promise<LoadedWorkload> {
  folder = dirname(located.module)
  try {
    const exported: Record<string, unknown> = await import(pathToFileURL(located.module).href)
    if (typeof exported.default !== 'function') {
      throw new Error('Its default export must be a function of (cl, params). `queuescope new DIR` writes an example.')
    }
    const description = describeExports(located, exported)
    return { description, folder, body: exported.default as LoadedWorkload['body'] }
  } catch (error) {
    throw new InputError(`The workload ${located.name} could not be loaded. ${explain(error)}`, { cause: error })
  }
}
