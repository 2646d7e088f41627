// Started by scripts/package. Prints the paths of the packages.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import { Command } from 'commander'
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

const scratch = mkdtempSync(join(tmpdir(), 'queuescope-package-'))
try {
  const app = join(scratch, `queuescope-${version}`)
  const archive = resolve(out, `queuescope-${version}-linux-x64.tar.gz`)
  const deb = resolve(out, `queuescope_${version}_amd64.deb`)
  mkdirSync(out, { recursive: true })
  await assembleApp(app, mkdtempSync(join(scratch, 'recorder-')))
  await writeArchive(app, archive)
  console.log(archive)
  await writeDeb(app, mkdtempSync(join(scratch, 'deb-')), deb, quick)
  console.log(deb)
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
