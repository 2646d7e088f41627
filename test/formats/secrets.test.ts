import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { zstdDecompressSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { variablesOf, withMaskedEnvironment } from '../../src/core/run/environment.ts'
import { preambleBytes } from '../../src/main/library/formats/qscope/layout.ts'
import { Library } from '../../src/main/library/store/library.ts'
import { commandLine } from '../support/cli.ts'
import { richTrace } from './rich-run.ts'
import { addRun } from '../support/add-run.ts'

const originOf = (command, environment = {}) => ({ type: 'capture', command, cwd: '/', environment, repeat: 1 })
const masked = (command) => withMaskedEnvironment(originOf(command)).command

// `|` separates the command's words, and SECRET stands where a value must be masked.
test.each([
  'env|TOKEN=SECRET|./app|size=1',
  '/usr/bin/env|-i|-u|HOME|A=SECRET|B=SECRET|./app|C=1',
  'nice|-n|5|env|--chdir=/tmp|A=SECRET|env|B=SECRET|./app',
  'env|-S|A=SECRET ./app size=1',
  'sudo|-u|me|A=SECRET|./app|size=1',
  'sh|-c|TOKEN=SECRET ./app size=1',
  'sh|-c|TOKEN=SECRET',
  'bash|-lc|cd /tmp && A=SECRET  B+=SECRET exec ./app n=2; C=SECRET ./app',
  'bash|-e|-c|export A=SECRET "B=SECRET"\n./app size=1',
  'bash|-c|if true; then A=SECRET ./app; fi',
  'bash|-c|(A=SECRET ./app) & env B=SECRET ./app x=1',
  "sh|-c|bash -c 'A=SECRET ./app x=1'",
  "ssh|node1|A=SECRET ./app 'x=1'",
  'mpirun|-n|2|-x|A=SECRET|-x|PATH|./app|size=1',
  'mpiexec.hydra|-genv|A|SECRET|-env|B=SECRET|./app',
  'srun|--export=ALL,A=SECRET,B=SECRET|./app|size=1',
  'docker|run|-e|A=SECRET|--env=B=SECRET|-eC=SECRET|image',
  'sbatch|--wrap|A=SECRET ./app',
  './app|size=1|N=2|--mode=fast|-x|a=b|-c|b=c',
  'python3|-c|x=1; print(x)',
  'sh|run.sh|size=1',
])('%s', (line) => {
  expect(masked(line.replaceAll('SECRET', 'hunter2').split('|'))).toEqual(line.replaceAll('SECRET', '***').split('|'))
})

test.each([`'a b; c'`, `"a \\" b"`, '$(cat "my file" | tr a b)', '`cat a`', '${A:-a b}', 'a\\ b', `a'b c'd`])(
  'the whole of the shell value %s is masked',
  (value) => expect(masked(['sh', '-c', `A=${value} ./app x=1`])[2]).toBe('A=*** ./app x=1'),
)

test('variables are found in the window and in the command', () => {
  expect(variablesOf(originOf(['env', 'A=1', 'sh', '-c', 'B=2 ./app c=3'], { D: '4' }))).toEqual({
    A: '1',
    B: '2',
    D: '4',
  })
})

test('no command prints or exports a value, and a comparison still names what changed', async () => {
  const { db, folder, run, json } = commandLine()
  const library = Library.open(db)
  for (const secret of ['hunter1', 'hunter2']) {
    const origin = originOf(['env', `A=${secret}`, 'sh', '-c', `B=${secret} ./app size=1`], { C: secret })
    addRun(library, { name: 'app', origin }, [{ trace: richTrace() }])
  }
  library.close()

  const comparison = await json(['compare', 1, 2])
  expect(comparison.differences.map(({ name, second }) => `${name} ${second}`).toSorted()).toEqual(
    ['A', 'B', 'C'].map((name) => `${name} set differently`),
  )
  const results = await Promise.all(
    [
      'list --json',
      'show 1 --json',
      'compare 1 2',
      'compare 1 2 -o both.html',
      'export 1 -o one.md',
      'export 1 -o one.qscope',
    ].map((line) => run(line.split(' '))),
  )
  const [both, one, qscope] = ['both.html', 'one.md', 'one.qscope'].map((name) => readFileSync(join(folder, name)))
  const unpacked = zstdDecompressSync(qscope.subarray(preambleBytes))
  for (const text of [JSON.stringify([comparison, results]), both, one, unpacked]) {
    expect(String(text)).not.toContain('hunter')
  }
  expect(String(unpacked)).toContain('B=*** ./app size=1')
  expect(results.at(-1).stdout).toMatch(/^Wrote one.qscope. It holds .*the command line and folder.*\n$/)
})
