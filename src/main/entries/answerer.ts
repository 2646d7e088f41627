import { parentPort, workerData } from 'node:worker_threads'
import type { Request } from '../../protocol/protocol.ts'
import { Answerer } from '../service/answerer.ts'
import type { ThreadOptions } from '../service/thread.ts'

const port = parentPort!
const answerer = new Answerer((reply) => port.postMessage(reply), workerData as ThreadOptions)
port.on('message', (request: Request) => answerer.receive(request))
