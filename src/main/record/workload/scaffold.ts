import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { InputError, messageOf } from '../../../core/errors.ts'
import { packageRoot } from '../../paths.ts'
import { builtInFolder } from './built-ins.ts'

/** With these an editor knows the API, though nothing is installed in the folder. */
const editorSettings = {
  compilerOptions: {
    strict: true,
    noEmit: true,
    target: 'es2023',
    module: 'preserve',
    erasableSyntaxOnly: true,
    verbatimModuleSyntax: true,
    paths: { queuescope: ['./queuescope.d.ts'] },
  },
}

/** Writes a workload to start from, and returns its files, the module first. Never overwrites. */
export function scaffoldWorkload(folder: string): string[] {
  const files = Object.entries({
    'workload.ts': readFileSync(join(builtInFolder, 'template/workload.ts')),
    'scale.cl': readFileSync(join(builtInFolder, 'template/scale.cl')),
    'queuescope.d.ts': readFileSync(join(packageRoot, 'src/main/record/workload/api.ts')),
    'tsconfig.json': `${JSON.stringify(editorSettings, null, 2)}\n`,
  }).map(([name, content]) => ({ path: join(folder, name), content }))
  const taken = files.find(({ path }) => existsSync(path))
  if (taken) throw new InputError(`${taken.path} exists already. Choose another folder.`)
  try {
    mkdirSync(resolve(folder), { recursive: true })
    for (const { path, content } of files) writeFileSync(path, content, { flag: 'wx' })
  } catch (error) {
    throw new InputError(`Could not write a workload into ${folder}: ${messageOf(error)}`)
  }
  return files.map(({ path }) => path)
}
