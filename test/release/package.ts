import { execFile } from 'node:child_process'
import { cpSync, existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { repositoryRoot } from '../support/cli.ts'

// What npm, npx and vitest set for their children would make the inner npm work on the checkout.
const inherited = /^(npm_(package|lifecycle)_.*|npm_config_(local_|global_)?prefix|NODE_ENV|GIT_(DIR|INDEX_FILE))$/
export const userEnvironment = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)))

export async function succeed(program, args, cwd) {
  const env = { ...userEnvironment, npm_config_prefer_offline: 'true' }
  return (await promisify(execFile)(program, args, { cwd, env })).stdout
}

/** Commits the working tree, as it is now, to a new repository. */
export async function snapshotInto(folder) {
  const files = await succeed('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], repositoryRoot)
  mkdirSync(folder)
  for (const file of files.split('\0').filter((name) => name && existsSync(join(repositoryRoot, name)))) {
    cpSync(join(repositoryRoot, file), join(folder, file))
  }
  const settings = ['user.name=test', 'user.email=test@example.invalid', 'commit.gpgsign=false']
  for (const args of [['init'], ['add', '--all'], ['commit', '--no-verify', '--message', 'Snapshot']]) {
    await succeed('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], folder)
  }
}
