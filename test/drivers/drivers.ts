import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { repositoryRoot } from '../support/cli.ts'

/** A driver that is installed under `.tools/NAME`. */
const installed = (name) => () => {
  const vendors = join(repositoryRoot, '.tools', name, 'etc/OpenCL/vendors')
  if (!existsSync(vendors)) throw new Error(`The driver in .tools/${name} is missing.`)
  return { OCL_ICD_VENDORS: vendors }
}

/** Each gives the environment in which a program finds that driver alone. */
export const drivers = {
  'PoCL 7': installed('pocl7'),
  "Intel's CPU runtime": installed('intel'),
}
