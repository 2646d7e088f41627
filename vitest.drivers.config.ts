import { defaultExclude, defineConfig } from 'vitest/config'
import ordinary from './vitest.config.ts'

// The tests that need drivers other than the system's PoCL. See test/drivers/drivers.ts.
export default defineConfig({
  test: { ...ordinary.test, include: ['test/drivers/*.test.ts'], exclude: defaultExclude },
})
