import { type Command } from 'commander'
import { deviceFacts } from '../../core/workload/device-facts.ts'
import { defaultRepeat, defaultWarmup, type DeviceListing } from '../../core/workload/model.ts'
import { shortValue } from '../../core/workload/parameters.ts'
import {
  deviceOption,
  jsonOption,
  maxRepeat,
  nameOption,
  paramOption,
  scopeOption,
  timeoutOption,
  wholeNumber,
  workloadArgument,
} from './options.ts'
import { openLibrary, printJson, printNewRun, terminalObservers } from './output.ts'
import { table, wrap } from './text.ts'
import { plain } from '../../core/text.ts'

interface RunOptions {
  readonly device?: string
  readonly param?: Record<string, string>
  readonly warmup: number
  readonly repeat: number
  readonly timeout?: number
  readonly name?: string
  readonly scope?: string
  readonly measureOverhead?: boolean
  readonly json?: boolean
}

const deviceText = (device: DeviceListing): string =>
  plain(
    [`${device.index}  ${device.name}${device.isDefault ? '  (default)' : ''}`, ...deviceFacts(device)].join('\n   '),
  )

async function devices(options: { json?: boolean }): Promise<void> {
  const { listDevices } = await import('../record/workload/inspect.ts')
  const found = await listDevices()
  if (options.json) printJson(found)
  else console.log(found.map(deviceText).join('\n\n'))
}

async function workloads(given: string | undefined, options: { json?: boolean }): Promise<void> {
  const { describeWorkload, listBuiltIns } = await import('../record/workload/inspect.ts')
  if (given === undefined) {
    const all = await listBuiltIns()
    if (options.json) return printJson(all)
    for (const { name, description } of all) console.log(`${name}\n${wrap(description, '  ')}`)
    return console.log('\n"queuescope workloads NAME" lists the parameters of one.')
  }
  const workload = await describeWorkload(given)
  if (options.json) return printJson(workload)
  const rows = workload.parameters.map(({ name, default: value, gpu, choices, help = '' }) => [
    name,
    `${shortValue(value)}${gpu === undefined ? '' : ` (GPU: ${shortValue(gpu)})`}`,
    choices ? `${choices.join(', ')}. ${help}` : help,
  ])
  const parameters =
    rows.length > 0
      ? table([{ title: 'Parameter' }, { title: 'Default' }, { title: 'Meaning' }], rows)
      : 'It has no parameters.'
  console.log([wrap(workload.description), parameters].filter(Boolean).join('\n\n'))
}

async function run(workload: string, options: RunOptions, command: Command): Promise<void> {
  const [library, { runWorkload }] = await Promise.all([openLibrary(command), import('../record/workload/run.ts')])
  const { device, param: params = {}, warmup, repeat, name, timeout: timeoutS, measureOverhead } = options
  const observers = terminalObservers()
  const origin = { type: 'workload', workload, device, params, warmup, repeat } as const
  const made = await runWorkload(library, origin, { name, timeoutS, measureOverhead }, observers).finally(
    observers.close,
  )
  await printNewRun(library, made, options)
}

/** Windows' cmd knows only double quotes, which no name there can hold. */
function forShell(path: string): string {
  if (/^[\w./-]+$/.test(path)) return path
  return process.platform === 'win32' ? `"${path.replace(/\\+$/, '')}"` : `'${path.replaceAll("'", "'\\''")}'`
}

async function scaffold(folder: string): Promise<void> {
  const { scaffoldWorkload } = await import('../record/workload/scaffold.ts')
  const [module, kernel] = scaffoldWorkload(folder)
  console.log(
    plain(
      `Wrote ${module} and ${kernel}, with types for your editor.\nRun it with: queuescope run ${forShell(folder)}`,
    ),
  )
}

export function register(program: Command): void {
  program.command('devices').description('list the OpenCL devices').addOption(jsonOption()).action(devices)

  program
    .command('workloads')
    .description("list the built-in workloads, or one workload's parameters")
    .argument('[workload]', 'a built-in name or a path')
    .addOption(jsonOption())
    .action(workloads)

  program
    .command('run')
    .description('profile a workload')
    .argument(...workloadArgument)
    .addOption(deviceOption())
    .addOption(paramOption('name=value', "set one of the workload's parameters"))
    .option('--warmup <n>', 'repetitions that do not count', wholeNumber(0, maxRepeat), defaultWarmup)
    .option('--repeat <n>', 'repetitions that do', wholeNumber(1, maxRepeat), defaultRepeat)
    .addOption(timeoutOption())
    .addOption(nameOption())
    .addOption(scopeOption())
    .option('--measure-overhead', "also run it unprofiled, and report the profiler's own effect")
    .addOption(jsonOption())
    .action(run)

  program
    .command('new')
    .description('write a commented workload and kernel to start from')
    .argument('<dir>', 'a folder for them')
    .action(scaffold)
}
