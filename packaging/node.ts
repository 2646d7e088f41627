import { copyFileSync, cpSync, existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { librariesNeededBy } from './elf.ts'
import { nodePrefix, run, toolPath } from './tools.ts'

interface CondaPackage {
  readonly name: string
  readonly version: string
  readonly build: string
  readonly license: string
  readonly files: readonly string[]
  readonly extracted_package_dir: string
}

/** Node, and those of its libraries that are not the system's, as paths from its prefix. */
async function filesOfNode(): Promise<string[]> {
  const files = new Set(['bin/node'])
  // A set's loop also visits what is added on the way.
  for (const file of files) {
    for (const name of await librariesNeededBy(join(nodePrefix, file))) {
      if (existsSync(join(nodePrefix, 'lib', name))) files.add(`lib/${name}`)
    }
  }
  return [...files]
}

function copyLicences({ name, license, files, extracted_package_dir: unpacked }: CondaPackage, folder: string): void {
  if (!existsSync(unpacked)) {
    throw new Error(`The licence of ${name} has left micromamba's cache. Delete ${nodePrefix} and run this again.`)
  }
  const texts = [
    ...globSync('info/licenses/*', { cwd: unpacked }).map((file) => join(unpacked, file)),
    ...files.filter((file) => file.startsWith('share/licenses/')).map((file) => join(nodePrefix, file)),
    // GCC's libraries bring only their exception to it.
    ...(license.startsWith('GPL-3.0') ? ['/usr/share/common-licenses/GPL-3'] : []),
  ]
  for (const text of texts) cpSync(text, join(folder, name, basename(text)), { recursive: true, dereference: true })
}

/** Copies Node into `folder`, with a folder of the licences of all that it takes. */
export async function addNode(folder: string): Promise<void> {
  const files = await filesOfNode()
  for (const name of ['bin', 'lib', 'licenses']) mkdirSync(join(folder, name), { recursive: true })
  for (const file of files) copyFileSync(join(nodePrefix, file), join(folder, file))
  // GCC's libraries are nine tenths debugging information.
  const ofGcc = files.filter((file) => /libstdc\+\+|libgcc_s/.test(file))
  await run(toolPath('strip'), '--strip-debug', ...ofGcc.map((file) => join(folder, file)))

  const packages = globSync('conda-meta/*.json', { cwd: nodePrefix })
    .sort()
    .map((record): CondaPackage => JSON.parse(readFileSync(join(nodePrefix, record), 'utf8')))
    .filter((each) => each.files.some((file) => files.includes(file)))
  for (const each of packages) copyLicences(each, join(folder, 'licenses'))
  const lines = packages.map(({ name, version, build, license }) => `${name} ${version} (${build}): ${license}\n`)
  const heading = "Node and its libraries are these builds by conda-forge, whose recipes name each one's source.\n\n"
  writeFileSync(join(folder, 'licenses/README'), heading + lines.join(''))
}
