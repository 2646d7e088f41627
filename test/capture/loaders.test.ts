// The program keeps the loaders and shims that it would have had.
import { execFileSync } from 'node:child_process'
import { dirname } from 'node:path'
import { describe, expect, test } from 'vitest'
import { patience } from '../support/waiting.ts'
import { capture, loaders, programs, timedCount } from './support.ts'

const compile = programs()
const compileOld = programs()
const shared = ['-shared', '-fPIC']
const oldLoader = (name) => compileOld('old-loader', [...shared, `-Wl,-soname,${name}`], name)

/** Checks that it prints the same with the recorder as without. */
async function unchanged([program, ...words], environment = {}) {
  const bare = execFileSync(program, words, { ...patience, encoding: 'utf8', env: { ...process.env, ...environment } })
  const { run, trace } = await capture([program, ...words], { environment })
  expect([run.exitCode, run.output ?? '']).toEqual([0, bare])
  return { output: bare, timed: trace ? timedCount(trace) : 0 }
}

describe("the user's own shim", () => {
  const inItsFolder = () => ['env', '-C', dirname(compile('shim', shared, 'shim.so')), 'LD_PRELOAD=./shim.so']

  test.each([[[]], [['BY_NAME=1']]])('sees the calls of a linked program %j', async (more) => {
    expect(await unchanged([...inItsFolder(), ...more, compile('fills')])).toEqual({
      output: 'filled by 2.0\nthe shim saw 5\n',
      timed: 5,
    })
  })

  test('does not see those of a program that opens the loader itself', async () => {
    expect(await unchanged([...inItsFolder(), compile('dynamic'), 'libOpenCL.so.1'])).toEqual({ output: '', timed: 5 })
  })
})

test.each(Object.keys(loaders))('a launcher may replace LD_PRELOAD, under %s', async (name) => {
  const script = 'LD_PRELOAD=libm.so.6 "$0" && env -u LD_PRELOAD "$0"'
  expect((await unchanged(['sh', '-c', script, compile('fills')], loaders[name]().environment)).timed).toBe(10)
})

test('the library also loads late, as a layer alone', async () => {
  const command = [compile('raw-exec'), compile('fills')]
  expect((await unchanged(command)).timed).toBe(5)
})

test('a 2.0 function that the loader lacks is null, as the program expects', async () => {
  const loader = oldLoader('libOpenCL.so.1')
  const program = compile('fills', [loader, '-Wl,-z,now'], 'fills-old')
  expect(await unchanged([program], { LD_LIBRARY_PATH: dirname(loader) })).toEqual({
    output: 'old platforms\nold context\nfilled by 1.2\n',
    timed: 5,
  })
})

describe.each([
  ['old first', (pair) => pair],
  ['old last', (pair) => pair.toReversed()],
])('each of two loaders is kept, %s', (_, ordered) => {
  const old = () => oldLoader('libOpenCL-0123abcd.so')

  test('opened by the program', async () => {
    const { output } = await unchanged([compile('several-loaders'), ...ordered([old(), 'libOpenCL.so.1'])])
    expect(output.match(/old platforms|lacks|has/g).sort()).toEqual(['has', 'lacks', 'old platforms'])
  })

  test('linked by plug-ins', async () => {
    const plugins = [
      compile('fills', [...shared, old(), `-Wl,-rpath,${dirname(old())}`], 'old.so'),
      compile('fills', shared, 'new.so'),
    ]
    const { output, timed } = await unchanged([compile('several-loaders'), ...ordered(plugins)])
    expect(output.match(/old \w+|by \S+/g).sort()).toEqual(['by 1.2', 'by 2.0', 'old context', 'old platforms'])
    expect(timed).toBe(10)
  })
})

test('AddressSanitizer finds no leak, also when a launcher sets its options', async () => {
  const program = compile('fills', ['-fsanitize=address'], 'sanitized')
  expect((await unchanged(['sh', '-c', '"$0" && ASAN_OPTIONS=detect_leaks=1 "$0"', program])).timed).toBe(10)
})
