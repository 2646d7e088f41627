import { hostname } from 'node:os'
import type { tuningCalls } from '../../../protocol/tuning.ts'
import { calibrate } from '../../record/calibrate/calibrate.ts'
import { storedTuning } from '../../record/tune/stored.ts'
import { tune } from '../../record/tune/tune.ts'
import type { Handlers } from '../context.ts'

export const handlers: Handlers<typeof tuningCalls> = {
  calibrations: (_, { library }) => library.calibrations().filter(({ machine }) => machine === hostname()),
  calibrate: (request, { library, signal, progress }) => calibrate(library, request, { signal, onProgress: progress }),
  stored: ({ id }, { library }) => storedTuning(library, id),
  tune: (request, { library, signal, progress }) => tune(library, request, { signal, onProgress: progress }),
}
