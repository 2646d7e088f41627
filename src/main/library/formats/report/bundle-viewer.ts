import { join } from 'node:path'
import { build } from 'rolldown'
import { packageRoot } from '../../../paths.ts'

/** The script of an HTML report. The build stores it in the package; from source it is made on demand. */
export async function bundleViewer(): Promise<string> {
  const { output } = await build({
    input: join(packageRoot, 'src/renderer/report/viewer.ts'),
    platform: 'browser',
    write: false,
    output: { format: 'iife', minify: true },
  })
  return output[0].code
}
