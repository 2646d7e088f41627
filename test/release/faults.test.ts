import { execFileSync } from 'node:child_process'
import { chmodSync, mkdirSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { floodSource, largeCsv } from '../kills/scenes.ts'
import { integrityOf } from '../kills/stage.ts'
import { addTraces, scratchLibrary } from '../store/support.ts'
import { cliEntry, commandLine } from '../support/cli.ts'
import { examplePath, exampleTrace } from '../support/examples.ts'
import { eventually, patience } from '../support/waiting.ts'
import { testWindow } from '../window/support.ts'
import { isRoot, runUnder, unprivileged } from './support.ts'

const example = examplePath('h100-one-queue-pinned.csv')

test('the window and four command lines write to one new library at once', async () => {
  const cli = commandLine()
  writeFileSync(join(cli.folder, 'flood.mjs'), floodSource)
  const file = await largeCsv(cli.folder, 30_000)
  const work = async (...commands) => {
    const results = []
    for (const command of commands) results.push(await cli.run(command))
    return results
  }
  const working = Promise.all([
    work(['import', file], ['import', example], ['import', file]),
    work(['run', 'flood.mjs', '--repeat', 2], ['run', 'flood.mjs', '--repeat', 2]),
    work(['import', file, '--name', 'a'], ['delete', 'a'], ['import', example]),
    work(['import', example, '--name', 'b'], ['run', 'flood.mjs', '--repeat', 1], ['delete', 'b']),
  ])
  const window = await testWindow({ library: cli.db, args: [file] })
  await window.title('large')
  for (const { status, stderr } of (await working).flat()) expect({ status, stderr }).toEqual({ status: 0, stderr: '' })
  await eventually(() => window.runs.count()).toBe(8)
  expect((await cli.json(['list'])).map(({ status }) => status)).toEqual(Array(8).fill('complete'))
  expect(integrityOf(cli.db)).toBe('ok')
})

test('on a full disk an import is refused, a recording waits, and stored runs stay whole', async () => {
  const cli = commandLine()
  // It takes all but 100 kB of what its recording has left. Queuescope stands still meanwhile, so that it has stored
  // nothing by then, however long that takes.
  const filling = `import { execSync } from 'node:child_process'
    import flood from './flood.mjs'
    export default async (cl) => {
      process.kill(process.ppid, 'SIGSTOP')
      await flood(cl, { commands: 45_000 })
      execSync('fallocate -l $(($(stat -f -c "%a * %S" disk) - 100000)) disk/ballast')
      process.kill(process.ppid, 'SIGCONT')
    }`
  writeFileSync(join(cli.folder, 'flood.mjs'), floodSource)
  writeFileSync(join(cli.folder, 'filling.mjs'), filling)
  const file = await largeCsv(cli.folder, 60_000)
  const stored = await cli.json(['import', example])
  // On a private file system of 32 MB.
  const script = `
    q() { "$NODE" "$CLI" --db disk/library.db "$@" 2>&1; echo "status $?"; }
    mkdir disk && mount -t tmpfs -o size=32m none disk && cp library.db disk/ || exit 1
    cat /dev/zero >disk/ballast 2>&-; truncate -s -300K disk/ballast; q import "$FILE"; rm disk/ballast
    q run filling.mjs --warmup 0 --repeat 1; q list; rm disk/ballast
    cp -r disk/. .`
  const env = { ...process.env, NODE: process.execPath, CLI: cliEntry, FILE: file }
  const output = execFileSync('unshare', [...(isRoot ? [] : ['--map-root-user']), '--mount', 'sh', '-c', script], {
    ...patience,
    cwd: cli.folder,
    env,
    encoding: 'utf8',
  })
  const [importing, running, listing] = output.split(/(?<=^status \d\n)/m)
  expect(importing).toMatch(/disk is full.*\nstatus 2/)
  expect(running).toMatch(/disk is full.*The recording is kept.*\nstatus 2/)
  expect(listing).toMatch(/h100-one-queue-pinned +complete[^]*status 0/)

  expect(await cli.json(['show', 1])).toEqual(stored)
  expect(await cli.json(['show', 'last'])).toMatchObject({ status: 'complete', commandCount: 45_000 })
  expect(await cli.json(['list'])).toHaveLength(2)
  expect(integrityOf(cli.db)).toBe('ok')
})

test.each(['file', 'folder'])(
  'a library whose %s is read-only can be read, and says why it cannot be written',
  async (part) => {
    const cli = commandLine()
    const folder = join(cli.folder, 'shelf é?')
    const shelf = { db: join(folder, 'library.db') }
    mkdirSync(folder)
    const library = scratchLibrary(shelf.db)
    addTraces(library, 'kept', await exampleTrace('h100-one-queue-pinned.csv'))
    library.close()
    rmSync(`${shelf.db}-work`, { recursive: true })
    chmodSync(part === 'file' ? shelf.db : folder, 0o555)
    onTestFinished(() => chmodSync(folder, 0o755))
    const bytes = readFileSync(shelf.db)

    expect(runUnder(unprivileged, shelf, 'show', 'kept')).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('single-queue'),
    })
    expect(runUnder(unprivileged, shelf, 'export', 'kept', '-o', join(cli.folder, 'out.svg')).status).toBe(0)
    for (const args of [
      ['import', example],
      ['delete', 'kept'],
      ['run', 'spin-wait'],
    ]) {
      expect(runUnder(unprivileged, shelf, ...args)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('is read-only'),
      })
    }
    expect([readdirSync(folder), readFileSync(shelf.db).equals(bytes)]).toEqual([['library.db'], true])
  },
)

const damages = {
  'text in its place': (path) => writeFileSync(path, 'shopping list\n'.repeat(500)),
  'a cut-off file': (path) => writeFileSync(path, readFileSync(path).subarray(0, statSync(path).size / 2)),
  'overwritten pages': (path) => writeFileSync(path, readFileSync(path).fill(0xa5, 32_768)),
  "another program's database": (path) => (rmSync(path), execFileSync('sqlite3', [path, 'CREATE TABLE runs (shoes)'])),
}

test.each(Object.keys(damages))('a library with %s is explained and never overwritten', async (damage) => {
  const cli = commandLine()
  await cli.run(['import', example])
  damages[damage](cli.db)
  const bytes = readFileSync(cli.db)
  for (const args of [
    ['show', 'last'],
    ['import', example],
  ]) {
    expect(await cli.run(args)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('is damaged or is not a Queuescope library'),
    })
  }
  expect(readFileSync(cli.db).equals(bytes)).toBe(true)
})

test('a folder given as the library is named as the mistake', async () => {
  const cli = commandLine()
  expect(await cli.run(['--db', cli.folder, 'list'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('is a folder. Name a file'),
  })
})

test('a library from a newer version is refused and left alone', async () => {
  const cli = commandLine()
  await cli.run(['import', example])
  execFileSync('sqlite3', [cli.db, 'PRAGMA user_version = 99'])
  const bytes = readFileSync(cli.db)
  expect(await cli.run(['import', example])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('newer version'),
  })
  expect(readFileSync(cli.db).equals(bytes)).toBe(true)
})
