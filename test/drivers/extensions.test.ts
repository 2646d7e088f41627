import { describe } from 'vitest'
import { commandBufferTests, usmTests } from '../capture/extension-cases.ts'
import { programs } from '../capture/support.ts'

const compile = programs()

describe('command buffers', () => commandBufferTests(compile, () => ({})))
describe('USM', () => usmTests(compile, () => ({})))
