import * as fc from 'fast-check'
import { quote } from 'shell-quote'
import { expect, test } from 'vitest'
import { captureName } from '../../src/core/run/capture-name.ts'
import { argumentsFrom, environmentFrom } from '../../src/renderer/record/command-line.ts'

test('arguments split as in a shell, and nothing is expanded', () => {
  expect(argumentsFrom(`-n 3 "two words" a\\ b '$x' $HOME *.cl ""`)).toEqual([
    '-n',
    '3',
    'two words',
    'a b',
    '$x',
    '$HOME',
    '*.cl',
    '',
  ])
})

test('shell operators are refused, since no shell runs', () => {
  expect(() => argumentsFrom('input > log')).toThrow('put > in quotes')
})

test('any arguments come back from the text that the dialog shows for them', async () => {
  await fc.assert(
    fc.property(fc.array(fc.string()), (words) => void expect(argumentsFrom(quote(words))).toEqual(words)),
  )
})

test('the environment is one variable a line', () => {
  expect(environmentFrom('A=1\n\n B=x=y z\nC=')).toEqual({ A: '1', B: 'x=y z', C: '' })
  expect(() => environmentFrom('A=1\nB')).toThrow('not "B"')
})

test('an unclosed quote is refused', () => {
  expect(() => argumentsFrom(`--title it's fine`)).toThrow(`The quote ' is not closed`)
  expect(() => argumentsFrom(`'a' "b\\"`)).toThrow('The quote " is not closed')
  expect(argumentsFrom(`"it's" it\\'s`)).toEqual([`it's`, `it's`])
})

test.each([
  ['/usr/bin/python3.12 -u -X dev work/train.py -m 3', 'train.py'],
  ['python -m pkg.bench', 'pkg.bench'],
  ['python3 -c pass', 'python3'],
  ['./app input.py', 'app'],
])('a capture of %s is named %s', (command, name) => expect(captureName(command.split(' '))).toBe(name))
