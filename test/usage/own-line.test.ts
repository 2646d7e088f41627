import { expect, test } from 'vitest'
import { TraceBuilder } from '../../src/core/trace/builder.ts'
import { SiteResolver } from '../../src/main/record/recording/sites.ts'

test("the frame that CPython puts around a library's constructor is not the user's line", async () => {
  const builder = new TraceBuilder()
  const frames = [
    { file: '/env/site-packages/nets/program.py', line: 46, function: 'Program.__init__' },
    { file: '/home/me/__init__', function: '__init__' },
    { file: '/home/me/train.py', line: 14, function: '<module>' },
  ]
  builder.unresolvedStacks.push({ site: 1, frames })
  await new SiteResolver(builder).resolve(0)
  expect(builder.sites[1]).toMatchObject({ file: '/home/me/train.py', line: 14, stack: [0, 1] })
})
