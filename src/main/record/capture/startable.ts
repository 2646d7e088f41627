import { existsSync, statSync } from 'node:fs'
import { delimiter, resolve } from 'node:path'
import which from 'which'
import { InputError } from '../../../core/errors.ts'

/** So that a mistyped name leaves no run behind. */
export async function checkStartable([program]: readonly string[], cwd: string, env: NodeJS.ProcessEnv): Promise<void> {
  if (!program) throw new InputError('Name the program to capture.')
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new InputError(`There is no folder ${cwd}.`)
  const here = resolve(cwd, program)
  const isPath = program.includes('/')
  const path = (env.PATH ?? '/bin:/usr/bin').split(delimiter).map((folder) => resolve(cwd, folder))
  if (await which(isPath ? here : program, { path: path.join(delimiter), nothrow: true })) return
  if (!existsSync(here)) throw new InputError(`There is no program "${program}"${isPath ? '' : ' on the PATH'}.`)
  if (isPath) throw new InputError(`"${program}" is not an executable file.`)
  throw new InputError(`There is no program "${program}" on the PATH. For the one in this folder, write ./${program}.`)
}
