// The folder that both packages hold. It is the npm package as installed, with Electron, Node and the recorder added.
import { cpSync, existsSync, globSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join, matchesGlob, relative } from 'node:path'
import { electronPath } from '../src/main/desktop/launch.ts'
import { packageRoot } from '../src/main/paths.ts'
import { compiledFolderName } from '../src/main/record/capture/build.ts'
import { addNode } from './node.ts'
import { addRecorder } from './recorder.ts'

/** From the app's folder. */
export const launcherPath = 'bin/queuescope'
export const electronFolder = 'node_modules/electron/dist'

export const ownFile = (name: string): string => join(import.meta.dirname, 'files', name)

/** Sources, and files for other systems and languages. */
const unneeded = [
  'bin/before-install.js',
  'native-capture',
  'node_modules/**/node_modules',
  'node_modules/**/*.d.ts',
  'node_modules/@koromix/*/musl_*',
  'node_modules/@napi-rs/*-musl',
  'node_modules/better-sqlite3/{deps,src}',
  'node_modules/better-sqlite3/prebuilds/!(linux-x64.node)',
  'node_modules/koffi/{doc,lib}',
  'node_modules/@expo-google-fonts/**/*.png',
  `${electronFolder}/locales/!(en-US.pak)`,
]

interface Manifest {
  readonly files: string[]
  readonly dependencies: Record<string, string>
  readonly optionalDependencies?: Record<string, string>
}

const manifestIn = (folder: string): Manifest => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))

/** Those that the build does not bundle. Their optional packages hold their binaries; the rest only serve installing. */
function runtimePackages(): string[] {
  const direct = Object.keys(manifestIn(packageRoot).dependencies).map((name) => `node_modules/${name}`)
  const binaries = direct.flatMap((path) => Object.keys(manifestIn(join(packageRoot, path)).optionalDependencies ?? {}))
  return [...direct, ...binaries.map((name) => `node_modules/${name}`)].filter((path) =>
    existsSync(join(packageRoot, path)),
  )
}

export async function assembleApp(folder: string, scratch: string): Promise<void> {
  const isNeeded = (path: string) => !unneeded.some((pattern) => matchesGlob(path, pattern))
  const copy = (from: string, to: string, leftOut?: string) =>
    cpSync(from, join(folder, to), {
      recursive: true,
      dereference: true,
      filter: (source, target) => source !== leftOut && isNeeded(relative(folder, target)),
    })

  const published = globSync(manifestIn(packageRoot).files, { cwd: packageRoot })
  for (const path of [...published, 'package.json', 'README.md', 'LICENSE', 'docs', ...runtimePackages()]) {
    copy(join(packageRoot, path), path, join(packageRoot, electronFolder))
  }
  copy(dirname(electronPath()), electronFolder)
  writeFileSync(join(folder, electronFolder, '../path.txt'), 'electron')
  copy(ownFile('queuescope.sh'), launcherPath)
  copy(ownFile('THIRD-PARTY.md'), 'THIRD-PARTY.md')
  await Promise.all([addNode(join(folder, 'node')), addRecorder(join(folder, compiledFolderName), scratch)])
}
