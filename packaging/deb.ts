import { chmodSync, cpSync, globSync, mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { sandboxHelperMode, sandboxHelperOf } from '../src/main/desktop/sandbox.ts'
import { version } from '../src/main/version.ts'
import { electronFolder, launcherPath, ownFile } from './app.ts'
import { byVersion, glibcNeededBy } from './elf.ts'
import { run } from './tools.ts'

const installFolder = '/opt/queuescope'

/** The desktop's own packages notice these files, so no script runs at installation. */
const desktopFiles = {
  'queuescope.desktop': 'usr/share/applications',
  'queuescope.svg': 'usr/share/icons/hicolor/scalable/apps',
  'queuescope.xml': 'usr/share/mime/packages',
}

/** Electron's libraries; GTK brings the rest. Ubuntu 24.04 and Debian 13 added `t64` to some names. */
const libraries = [
  'libasound2t64 | libasound2',
  'libcups2t64 | libcups2',
  'libgbm1',
  'libgtk-3-0t64 | libgtk-3-0',
  'libnss3',
  'libudev1',
]

async function controlFile(root: string): Promise<string> {
  const binaries = [`${electronFolder}/electron`, 'node/lib/*', 'node_modules/**/*.node']
  const app = join(root, installFolder)
  const needed = await Promise.all(globSync(binaries, { cwd: app }).map((file) => glibcNeededBy(join(app, file))))
  const kibibytes = Number.parseInt(await run('du', '--summarize', '--apparent-size', '-k', root))
  return `Package: queuescope
Version: ${version.replace('-', '~')}
Architecture: amd64
Maintainer: The Queuescope contributors
Section: devel
Priority: optional
Installed-Size: ${kibibytes}
Depends: libc6 (>= ${needed.sort(byVersion).at(-1)}), ${libraries.join(', ')}
Recommends: binutils, ocl-icd-libopencl1 | libopencl1
Suggests: pocl-opencl-icd | opencl-icd
Description: profiler for OpenCL programs
 Records a program as it is, and tells where the time went, whether compute
 and transfer overlapped, and what a fix would gain.
`
}

/** Moves the folder `app` into the empty folder `root`, and packs that. */
export async function writeDeb(app: string, root: string, file: string, quick: boolean): Promise<void> {
  const place = (path: string) => {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    return join(root, path)
  }
  renameSync(app, place(installFolder))
  symlinkSync(join(installFolder, launcherPath), place('usr/bin/queuescope'))
  for (const [name, folder] of Object.entries(desktopFiles)) cpSync(ownFile(name), place(join(folder, name)))
  const notices = ['LICENSE', 'THIRD-PARTY.md'].map((name) => join(root, installFolder, name))
  writeFileSync(place('usr/share/doc/queuescope/copyright'), await run('cat', ...notices))
  writeFileSync(place('DEBIAN/control'), await controlFile(root))
  await run('chmod', '-R', 'u=rwX,go=rX,a-s', root)
  // An AppArmor profile would do too, but any user could then make namespaces through a script given to Electron.
  chmodSync(sandboxHelperOf(join(root, installFolder, electronFolder, 'electron')), sandboxHelperMode)
  await run('dpkg-deb', '--root-owner-group', quick ? '-Znone' : '-Zxz', '--build', root, file)
}
