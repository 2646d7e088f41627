import { join } from 'node:path'
import { defaultExclude, defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.{ts,js}'],
    exclude: [...defaultExclude, 'test/drivers/**'],
    setupFiles: ['test/support/setup.ts'],
    // The tests start the source thousands of times, and stripping its types is half of each start.
    env: { NODE_COMPILE_CACHE: join(import.meta.dirname, 'node_modules/.cache/compiled-by-tests') },
    // These limits only catch hangs. They are above `patience`, so that a wait fails first and says what it waited for.
    testTimeout: 900_000,
    hookTimeout: 900_000,
    maxWorkers: 2,
  },
})
