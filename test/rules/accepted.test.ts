import { execFileSync } from 'node:child_process'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { Acceptance, entriesFor, readAccepted } from '../../src/main/cli/accepted.ts'
import { sourceOf } from '../capture/support.ts'
import { commandLine, scratchFolder } from '../support/cli.ts'

const race = (id) => `
  cl_mem b${id} = new_buffer(0, 64);
  clEnqueueWriteBuffer(one, b${id}, CL_FALSE, 0, 64, data[${id}], 0, NULL, NULL);
  clEnqueueFillBuffer(two, b${id}, &zero, 4, 0, 64, 0, NULL, NULL);`

async function captureProgram(cli, checkout, body) {
  const [source, program] = ['app.c', 'app'].map((name) => join(cli.folder, checkout, name))
  mkdirSync(dirname(source))
  const start = 'open_device(); cl_command_queue one = new_queue(0), two = new_queue(0); static int zero, data[99][16];'
  writeFileSync(source, `#include "common.h"\nint main(void) {\n${start}${body}\nclFinish(one); clFinish(two);\n}\n`)
  execFileSync('cc', ['-g', `-I${dirname(sourceOf('common.h'))}`, source, '-o', program, '-l:libOpenCL.so.1'])
  expect((await cli.run(['capture', '--', program])).status).toBe(0)
}

test('accepted findings pass after their lines have moved, and a new one fails however many there are', async () => {
  const cli = commandLine()
  const known = [...Array.from({ length: 30 }, (_, id) => race(id)), '\n  clSetKernelArg(NULL, 0, 0, NULL);']
  const written = (name) => readFileSync(join(cli.folder, name), 'utf8')
  await captureProgram(cli, 'first', known.join(''))
  expect((await cli.run(['check', 'last', '--write-accepted', 'known.json'])).status).toBe(0)
  expect(JSON.parse(written('known.json')).accepted).toHaveLength(31)

  await captureProgram(cli, 'moved', `\n\n${known.toReversed().join('\n')}`)
  expect(await cli.json(['check', 'last', '--accept', 'known.json'])).toMatchObject({ passed: true, unusedAccepted: 0 })
  await cli.run(['check', 'last', '--write-accepted', 'again.json'])
  expect(written('again.json')).toBe(written('known.json'))

  await captureProgram(cli, 'worse', [...known.slice(1), race(50)].join(''))
  const { status, stdout } = await cli.run(['check', 'last', '--accept', 'known.json'])
  expect(status).toBe(1)
  expect(stdout.match(/New at .*/g)).toEqual([
    'New at clEnqueueFillBuffer (app.c:94) and clEnqueueWriteBuffer (app.c:93).',
  ])
  expect(stdout).toMatch(/1 accepted finding did not occur.*1 new finding must be mended/s)
})

const place = (line, code) => ({
  rule: 'api-error',
  at: [{ what: 'clFlush', file: 'a.c', function: 'f', code }],
  identity: `${line}`,
  title: '',
})

test.each([
  ['a line that was formatted anew', [place(1, 'clFlush(q);')], [place(2, 'clFlush( q ); // why')], [true]],
  ['no other line', [place(1, 'clFlush(q);')], [place(1, 'clFlush(r);')], [false]],
  [
    'no more copies than there were',
    [place(1, 'x'), place(2, 'x')],
    [3, 4, 4, 5].map((n) => place(n, 'x')),
    [true, true, true, false],
  ],
  [
    'its function, where the source is gone',
    [place(1, 'x')],
    [place(2, undefined), place(3, undefined)],
    [true, false],
  ],
])('an entry accepts %s', (_, before, after, expected) => {
  const acceptance = new Acceptance(entriesFor(before))
  expect(after.map((each) => acceptance.accepts(each))).toEqual(expected)
})

test.each([
  [null, /known\.json/],
  ['', /not JSON/],
  ['null', /not a file of accepted findings/],
  ['{\n<<<<<<< HEAD\n}', /merge conflict/],
  ['{"version":2}', /newer Queuescope/],
  ['{"version":1,"accepted":[{"rule":"hang","at":[{"what":3}]}]}', /"accepted\.0\.at\.0\.what" is wrong/],
])('a bad file is refused with its cause: %j', async (text, message) => {
  const path = join(scratchFolder(), 'known.json')
  if (text !== null) writeFileSync(path, text)
  await expect(readAccepted(path)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(message),
  })
})
