import { mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs'
import { execFileSync } from 'node:child_process'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { commandDetails } from '../../src/core/queries/details.ts'
import { placeIds } from '../../src/core/trace/places.ts'
import { sourceOf as traceSource } from '../../src/core/trace/source.ts'
import { namingFrame, OwnCode } from '../../src/main/record/recording/own-code.ts'
import { scratchFolder } from '../support/cli.ts'
import { capture, programs, python, sourceOf } from './support.ts'

const compile = programs()

const sitesOf = (trace) => Array.from(trace.commands.call, (call) => trace.sites[trace.calls.site[call]])

describe('native stacks', () => {
  test.each(['-O0', '-O2'])("name the user's line behind a library's, every time (%s)", async (level) => {
    const { run, trace } = await capture([compile('stacks', ['-g', level], `stacks${level}`)])
    expect(run.status, run.output).toBe('complete')
    expect(trace.commands.length).toBe(19)
    expect(sitesOf(trace).map(({ file, line }) => [file, line])).toEqual(
      Array.from(trace.commands.bytes, (bytes) => [sourceOf('stacks'), bytes / 4]),
    )
    expect(new Set(sitesOf(trace)).size).toBe(7)

    const { stack } = commandDetails(traceSource(trace), 3)
    expect(stack.map((frame) => [frame.function, frame.own, frame.namesCall])).toEqual([
      ['fill', false, false],
      ['fill_below_array', false, false],
      ['main', true, true],
    ])
    const { lines, firstLine, markedLine } = stack[2].source
    expect(lines[markedLine - firstLine]).toContain('16 + 4000 * round')
    expect(stack[0].source).toBeNull()
  })

  test('stay few when recursion makes a new one for every call', async () => {
    const { trace } = await capture([compile('stacks', ['-g', '-O0'], 'stacks-O0'), '15'])
    expect(trace.commands.length).toBe(2 ** 15)
    expect(trace.sites.length).toBeLessThan(16_400)
    const sites = sitesOf(trace)
    expect([sites[0].function, sites.at(-1).function]).toEqual(['main', 'fill'])
    expect(placeIds(trace)[trace.sites.indexOf(sites[1])]).toBe(trace.sites.indexOf(sites[0]))
  })

  test('have no source text from a file that was edited after the build', async () => {
    const program = join(scratchFolder(), 'edited')
    const source = `${program}.c`
    writeFileSync(source, readFileSync(sourceOf('stamps')))
    execFileSync('cc', ['-g', `-I${dirname(sourceOf('stamps'))}`, source, '-o', program, '-l:libOpenCL.so.1'])
    utimesSync(program, 1000, 1000)
    const { trace } = await capture([program])
    const frame = trace.frames[sitesOf(trace)[1].frame]
    expect([frame.file, frame.own, frame.source]).toEqual([source, true, undefined])
  })
})

test.each(process.env.QUEUESCOPE_TEST_PYTHONS?.split(':') ?? [python])(
  'a Python script has its files, lines and functions, on every thread and without the GIL (%s)',
  async (interpreter) => {
    const script = sourceOf('lines.py')
    const { run, trace } = await capture([interpreter, 'lines.py'], { cwd: dirname(script) })
    expect([run.status, run.output ?? '']).toEqual(['complete', ''])
    const sites = sitesOf(trace)
    expect(sites.map(({ line }) => line)).toEqual(Array.from(trace.commands.bytes, (bytes) => bytes / 4))
    expect(sites.map(({ file, function: name }) => `${file} ${name}`)).toEqual([
      ...['<module>', 'größe', 'größe', '<module>', 'größe', 'größe', 'worker'].map((name) => `${script} ${name}`),
      ...[0, 1, 2].map((cell) => `<python-input-${cell}> <module>`),
    ])
    const { stack } = commandDetails(traceSource(trace), 1)
    expect(stack.slice(-3).map(({ place }) => place)).toEqual(['filler.py:4', 'lines.py:23', 'lines.py:41'])
    expect(stack.at(-1).source.lines[2]).toContain('list(größe())')
  },
)

/** Each is a stack, innermost first, with a star at the frame that names it. `.git` makes its folder a repository. */
test.each([
  ['/usr/include/blas/run.hpp', '*app/gpu.cpp', 'app/main.cpp'],
  ['libs/blas/include/run.hpp', '*app/include/gpu.hpp', 'app/src/main.cpp'],
  ['app/build/_deps/blas/run.cpp', '*app/main.cpp'],
  ['*external/app/gpu.c', 'external/app/main.c'],
  ['*app/gpu/include/gpu.hpp', 'app/src/main.cpp', 'app/.git'],
  ['app/blas/run.cpp', '*app/main.cpp', 'app/.git', 'app/blas/.git'],
  ['*app/test.cpp', 'app/third_party/gtest/main.cc', 'app/.git'],
  ['checkout/grad/ops.py', '*app/model.py', 'app/train.py'],
  ['*app/gpu/ops.py', 'app/scripts/train.py', 'app/.git'],
  ['<generated>', 'app/.venv/site-packages/cl/array.py', '*app/test_gpu.py', 'env/bin/pytest'],
])("the user's frame in %s, %s", (...paths) => {
  const folder = scratchFolder()
  const [repositories, files] = [true, false].map((kind) => paths.filter((path) => path.endsWith('.git') === kind))
  for (const path of repositories) mkdirSync(join(folder, path), { recursive: true })
  const stack = files.map((path) => ({
    file: /^[/<]/.test(path) ? path : join(folder, path.replace('*', '')),
    module: /\.[ch]/.test(path) ? '/work/app' : undefined,
    function: 'f',
  }))
  expect(files[namingFrame(stack, new OwnCode().inStack(stack))]).toMatch(/^\*/)
})
