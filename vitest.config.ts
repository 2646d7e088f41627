import { defaultExclude, defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.{ts,js}'],
    exclude: [...defaultExclude, 'test/drivers/**'],
    setupFiles: ['test/support/setup.ts'],
    // Many tests start a driver or a window; the limit only catches hangs.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: 2,
  },
})
