import { run, toolPath } from './tools.ts'

const readelf = (option: string, file: string) => run(toolPath('readelf'), '--wide', option, file)

export const byVersion = new Intl.Collator('en', { numeric: true }).compare

/** The oldest GNU C library on which the file loads. */
export async function glibcNeededBy(file: string): Promise<string> {
  const versions = (await readelf('--version-info', file)).matchAll(/Name: GLIBC_([\d.]+)/g)
  return ['2', ...versions.map(([, version]) => version)].sort(byVersion).at(-1)!
}

export async function librariesNeededBy(file: string): Promise<string[]> {
  return Array.from((await readelf('--dynamic', file)).matchAll(/\(NEEDED\).*\[(.*)\]/g), ([, name]) => name)
}
