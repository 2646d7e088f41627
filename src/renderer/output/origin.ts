import { quote } from 'shell-quote'
import type { Origin } from '../../core/run/model.ts'
import { formatParameters } from '../../core/workload/parameters.ts'

export const formatEnvironment = (environment: Readonly<Record<string, string>>): string =>
  Object.entries(environment)
    .map(([name, value]) => `${name}=${value}`)
    .join('\n')

/** What made a run, as labelled facts. */
export function factsOf(origin: Origin): [label: string, text: string][] {
  switch (origin.type) {
    case 'workload':
      return [
        ['Workload', origin.workload],
        ['Parameters', formatParameters(origin.params)],
        ['Device option', origin.device === undefined ? '' : `--device ${origin.device}`],
      ]
    case 'capture':
      return [
        ['Command', quote(origin.command)],
        ['Folder', origin.cwd],
        ['Environment', formatEnvironment(origin.environment)],
      ]
    case 'file':
      return [['Imported from', `${origin.fileName} (${origin.format})`]]
  }
}
