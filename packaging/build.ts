// Started by scripts/package. Prints the paths of the packages.
import { mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import { Command } from 'commander'
import { messageOf } from '../src/core/errors.ts'
import { packageRoot } from '../src/main/paths.ts'
import { version } from '../src/main/version.ts'
import { assembleApp } from './app.ts'
import { writeDeb } from './deb.ts'
import { run } from './tools.ts'

const { out, quick } = new Command('scripts/package')
  .description('Build the .deb and the portable .tar.gz')
  .option('--out <folder>', 'where to put them', join(packageRoot, 'dist'))
  .option('--quick', 'hardly compress them', false)
  .parse()
  .opts<{ out: string; quick: boolean }>()

async function writeArchive(app: string, file: string): Promise<void> {
  const ownership = ['--owner=0', '--group=0', '--numeric-owner', '--mode=u=rwX,go=rX,a-s']
  const gzip = `--use-compress-program=gzip ${quick ? '-1' : '-6'}`
  await run('tar', '--create', '--sort=name', ...ownership, gzip, '--file', file, '-C', dirname(app), basename(app))
}

/** A package that was cut short must not pass for a whole one. */
async function publish(name: string, write: (file: string) => Promise<void>): Promise<void> {
  const file = resolve(out, name)
  const partial = `${file}.partial`
  try {
    await write(partial)
    renameSync(partial, file)
    console.log(file)
  } finally {
    rmSync(partial, { force: true })
  }
}

// Ctrl-C also reaches the tool that is running. Its failure ends the build, which then tidies up.
process.on('SIGINT', () => (process.exitCode = 1))

const scratch = mkdtempSync(join(tmpdir(), 'queuescope-package-'))
try {
  const app = join(scratch, `queuescope-${version}`)
  mkdirSync(out, { recursive: true })
  await assembleApp(app, mkdtempSync(join(scratch, 'recorder-')))
  await publish(`queuescope-${version}-linux-x64.tar.gz`, (file) => writeArchive(app, file))
  await publish(`queuescope_${version}_amd64.deb`, (file) =>
    writeDeb(app, mkdtempSync(join(scratch, 'deb-')), file, quick),
  )
} catch (error) {
  console.error(`queuescope: the packages were not built. ${messageOf(error)}`)
  process.exitCode = 1
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
