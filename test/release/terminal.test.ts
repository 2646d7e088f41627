import { expect, onTestFinished, test } from 'vitest'
import { wrap } from '../../src/main/cli/text.ts'

test('a terminal gets whole words within its width, and each number beside its unit', () => {
  const { isTTY, columns } = process.stdout
  onTestFinished(() => void Object.assign(process.stdout, { isTTY, columns }))
  const text = 'It took 14.8 ms for 31.6 MiB at 55 GB/s, and 35.5 µs so far. '.repeat(8).trim()
  for (let width = 60; width <= 120; width++) {
    Object.assign(process.stdout, { isTTY: true, columns: width })
    const lines = wrap(text).split('\n')
    expect(lines.join(' ')).toBe(text)
    expect(lines.filter((line) => line.length > width || /\d$/.test(line))).toEqual([])
  }
})
