import { defaultExclude, defineConfig } from 'vitest/config'
import { drivers } from './test/drivers/drivers.ts'
import ordinary from './vitest.config.ts'

const project = (name: string, include: string[], env = {}) => ({
  test: { ...ordinary.test, exclude: defaultExclude, name, include, env },
})

const withExtensions = ['test/drivers/extensions.test.ts']

// The tests of scripts/test-drivers.
export default defineConfig({
  test: {
    maxWorkers: ordinary.test?.maxWorkers,
    projects: [
      project('pocl7', withExtensions, drivers.pocl7),
      project('intel', withExtensions, drivers.intel),
      project('wine', ['test/drivers/wine/*.test.ts']),
      project('package', ['test/drivers/package/*.test.ts']),
    ],
  },
})
