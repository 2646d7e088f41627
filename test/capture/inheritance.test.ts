// The program takes Queuescope's place in the user's job.
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { cliEntry, commandLine, repositoryRoot } from '../support/cli.ts'
import { eventually, patience } from '../support/waiting.ts'
import { programs } from './support.ts'

const compile = programs()

/** The real `script` behind a link on the PATH, as npm installs it, with the source in place of a build. */
function installed(script = 'bin/queuescope.js') {
  const cli = commandLine()
  const root = join(cli.folder, 'an ïnstall')
  for (const name of ['bin', 'scripts']) cpSync(join(repositoryRoot, name), join(root, name), { recursive: true })
  for (const name of ['out/main', 'node_modules', 'src']) mkdirSync(join(root, name), { recursive: true })
  writeFileSync(join(root, 'package.json'), '{ "type": "module" }')
  writeFileSync(join(root, 'out/main/cli.js'), `import '${pathToFileURL(cliEntry)}'`)
  // These tell `scripts/start` that it has nothing to set up.
  for (const name of ['a.config.ts', 'node_modules/.package-lock.json', 'out/.built'])
    writeFileSync(join(root, name), '')
  symlinkSync(join(root, script), join(cli.folder, 'queuescope'))
  const PATH = [cli.folder, dirname(process.execPath), process.env.PATH].join(':')
  const options = { cwd: cli.folder, env: { ...process.env, PATH, QUEUESCOPE_DB: cli.db, NO_COLOR: '1' } }
  const bash = (script, input = '') =>
    spawnSync('bash', ['-c', script, compile('inherited')], { ...options, ...patience, input, encoding: 'utf8' })
  const file = (name) => (existsSync(join(cli.folder, name)) ? readFileSync(join(cli.folder, name), 'utf8') : '')
  return { cli, root, options, bash, file }
}

// `scripts/start` is run by bash, as the other is where that is /bin/sh.
test.each(
  ['bin/queuescope.js', 'scripts/start'].flatMap((script) => ['<&-', '</dev/null'].map((input) => [script, input])),
)('through %s %s, it inherits what it would without capture', (script, input) => {
  const { bash, file } = installed(script)
  bash(`
    trap '' HUP USR1 PIPE; ulimit -Sn 300; umask 027
    module() { :; }; export -f module
    export long=$(printf %0120000d 0) node=mine
    exec 3</dev/null 4>/dev/null 9>>/dev/null 10</dev/null 150>/dev/null ${input}
    env a.b=c "$0" block "$0" >bare 2>/dev/null
    env a.b=c "$0" block queuescope capture -- "$0" >captured 2>/dev/null`)
  const ours = /^variable (LD_PRELOAD|OPENCL_LAYERS|NVTX_INJECTION64_PATH|ASAN_OPTIONS|QUEUESCOPE_SPOOL)=/
  const linesOf = (name) =>
    file(name)
      .split('\n')
      .filter((line) => !ours.test(line))
      .sort()
  expect(file('bare')).toMatch(/^descriptor 1 .*descriptor 150 .*ignored 1\n.*blocked 12.*is 300.*BASH_FUNC_module/ms)
  expect(linesOf('captured')).toEqual(linesOf('bare'))
})

test.each(['bin/queuescope.js', 'scripts/start'])('%s adds nothing to the output of a command', (script) => {
  const { stdout, stderr } = installed(script).bash('queuescope list --json')
  expect([JSON.parse(stdout), stderr]).toEqual([[], ''])
})

test("the options that Queuescope gives its own Node do not reach the program's", () => {
  const { bash, file } = installed()
  bash(`NODE_OPTIONS=--no-warnings queuescope capture -- sh -c 'echo "$NODE_OPTIONS"' >out`)
  expect(file('out')).toBe('--no-warnings\n')
})

test('arguments and variables that are not UTF-8 reach it as they are', () => {
  const { bash, file } = installed()
  bash(String.raw`
    export city=$'Z\xfcrich %41'
    queuescope capture --name $'\xe7.dat' -- sh -c 'printf "%s|" "$city" "$@"' sh $'\xe9.dat' é%41 $'\xe8.dat' >out
    printf '%s|' "$city" $'\xe9.dat' é%41 $'\xe8.dat' | cmp - out >verdict 2>&1 && echo same >verdict`)
  expect(file('verdict')).toBe('same\n')
})

test.each(['2>/dev/full', '2>&-'])('its status is passed on when the report cannot be written: %s', (redirection) => {
  expect(installed('scripts/start').bash(`queuescope capture -- sh -c 'exit 7' ${redirection}`).status).toBe(7)
})

test('a current folder that has been deleted is refused with the cause', () => {
  const { status, stderr } = installed().bash('mkdir gone; cd gone; rmdir ../gone; queuescope capture -- true')
  expect([status, stderr]).toEqual([2, expect.stringContaining('The current folder has been deleted')])
})

test('an answer that cannot be written is an error with a cause', () => {
  const { status, stderr } = installed().bash('queuescope list --json >/dev/full')
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^queuescope: .*no space left on device.*\n$/)])
})

test('the report is coloured only if standard error is a terminal', () => {
  const { bash, file } = installed()
  const inTerminal = (redirection) =>
    bash(`unset NO_COLOR FORCE_COLOR
      CI=true TERM=xterm script -qec 'queuescope capture -- "${compile('fills')}" ${redirection}' /dev/null`).stdout
  inTerminal('2>report')
  expect(file('report')).toContain('Run 1: fills (complete')
  expect(file('report')).not.toContain('\x1b')
  expect(inTerminal('>/dev/null')).toContain('Run 2: fills \x1b[2m(complete')
})

test('ranks that start together build the checkout once', () => {
  const { root, bash, file } = installed('scripts/start')
  rmSync(join(root, 'out/.built'))
  const build = 'echo built >>../builds'
  writeFileSync(join(root, 'package.json'), JSON.stringify({ type: 'module', scripts: { build } }))
  const { stdout } = bash('for rank in 0 1 2; do queuescope --version & done; wait')
  expect(stdout).toMatch(/^(\d.*\n){3}$/)
  expect(file('builds')).toBe('built\n')
})

test('it reads its terminal, though no standard descriptor is one', () => {
  const { bash, file } = installed()
  bash(`script -qec 'queuescope capture -- head -1 /dev/tty </dev/null >out 2>err' /dev/null`, 'typed\n')
  expect(file('out')).toBe('typed\n')
})

test('under nohup, it survives the end of its terminal', async () => {
  const { cli, options } = installed()
  const child = spawn('nohup', ['queuescope', 'capture', '--', compile('fills'), 'gate'], {
    ...options,
    detached: true,
  })
  await once(child.stdout, 'data')
  process.kill(-child.pid, 'SIGHUP')
  child.kill('SIGHUP')
  writeFileSync(join(cli.folder, 'gate'), '')
  expect(await once(child, 'exit')).toEqual([0, null])
  expect(await cli.json(['show', 'last'])).toMatchObject({ status: 'complete', commandCount: 10 })
})

test.each([
  ['Queuescope', 1],
  ['the whole group', -1],
])('a signal to %s reaches it once', async (_, sign) => {
  const cli = commandLine()
  const names = ['USR1', 'USR2', 'HUP', 'QUIT', 'TERM']
  const script = `
    for (const name of ${JSON.stringify(names)}) process.on('SIG' + name, () => console.log(name))
    console.log('ready')
    setInterval(() => fs.existsSync('gate') && process.exit(), 10)`
  const { child, seen, ended } = cli.start(['capture', '--', process.execPath, '-e', script], { detached: true })
  let expected = 'ready\n'
  await eventually(() => seen.stdout).toBe(expected)
  for (const name of names) {
    process.kill(sign * child.pid, `SIG${name}`)
    await eventually(() => seen.stdout).toBe((expected += `${name}\n`))
  }
  writeFileSync(join(cli.folder, 'gate'), '')
  expect((await ended).stdout).toBe(expected)
  expect((await cli.json(['show', 'last'])).status).toBe('cancelled')
})

test("a script's own `kill 0` does not stop the capture", async () => {
  const cli = commandLine()
  const command = ['capture', '--repeat', 2, '--', 'sh', '-c', 'trap : TERM; kill 0; "$0"', compile('fills')]
  const { status, stderr } = await cli.run(command, { detached: true })
  expect(status, stderr).toBe(0)
  expect((await cli.json(['show', 'last'])).repetitions).toHaveLength(2)
})
