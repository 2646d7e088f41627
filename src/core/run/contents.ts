import type { Run } from './model.ts'

/** What a `.qscope` file of this run tells its reader, so that the user can decide whom to send it. */
export function qscopeContents({ origin, notes, machine, sources = {}, output }: Run): string {
  const parts = [
    'all calls with their argument values and source paths',
    origin.type === 'capture' && 'the lines of your source around each call',
    origin.type !== 'file' && 'build options and the logs of failed builds',
    origin.type === 'capture' && 'the command line and folder',
    origin.type === 'workload' && "the workload's path and parameters",
    Object.keys(sources).length > 0 && 'its sources',
    output && 'its output',
    notes && 'your notes',
    machine && "the machine's name",
  ].filter((part): part is string => Boolean(part))
  return `It holds ${new Intl.ListFormat('en').format(parts)}, but no environment values or buffer contents.`
}
