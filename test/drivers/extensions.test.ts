import { describe } from 'vitest'
import { commandBufferTests, usmTests } from '../capture/extension-cases.ts'
import { programs } from '../capture/support.ts'
import { drivers } from './drivers.ts'

const compile = programs()

describe.each(['PoCL 7', "Intel's CPU runtime"])('%s', (name) => {
  commandBufferTests(compile, drivers[name])
  usmTests(compile, drivers[name])
})
