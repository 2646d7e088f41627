import { workerData } from 'node:worker_threads'
import { analyse, type Wanted } from '../library/compare/analyse.ts'
import { Library } from '../library/store/library.ts'

const { path, wanted } = workerData as { path: string; wanted: Wanted }
const library = Library.open(path)
analyse(library, wanted)
library.close()
