import { expect, test } from 'vitest'
import { examplePath } from '../support/examples.ts'
import { testWindow } from './support.ts'

test('a likely race is named in the verdict and listed first, although it costs no time', async () => {
  const { page } = await testWindow({ args: [examplePath('h200-shared-input-unsynchronized.qscope')] })
  await page.getByText('may rely on an order that OpenCL does not promise (buffer-race)').waitFor()
  expect(await page.locator('.finding-rule code').first().textContent()).toBe('buffer-race')
})
