import { defaultExclude, defineConfig } from 'vitest/config'
import { drivers } from './test/drivers/drivers.ts'
import ordinary from './vitest.config.ts'

const project = (name: string, include: string[], env = {}) => ({
  test: { ...ordinary.test, exclude: defaultExclude, name, include, env },
})

/** The ordinary tests that hold on any driver: the capture of every command, the rules' examples, and the workloads. */
const onEveryDriver = [
  'test/capture/{every-enqueue,endings}.test.ts',
  'test/rules/live.test.ts',
  'test/workload/{variants,images-and-svm}.test.ts',
]
/** For a driver that also has USM and command buffers. */
const withExtensions = [...onEveryDriver, 'test/drivers/extensions.test.ts', 'test/workload/command-buffers.test.ts']

// The tests of scripts/test-drivers.
export default defineConfig({
  test: {
    maxWorkers: ordinary.test?.maxWorkers,
    projects: [
      project('pocl7', withExtensions, drivers.pocl7),
      project('intel', withExtensions, drivers.intel),
      project('rusticl25', onEveryDriver, drivers.rusticl25),
      project('wine', ['test/drivers/wine/*.test.ts']),
      project('package', ['test/drivers/package/*.test.ts']),
    ],
  },
})
