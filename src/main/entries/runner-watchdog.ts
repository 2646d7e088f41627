import { parentPort, workerData } from 'node:worker_threads'
import { watch } from '../workload/runner/watchdog.ts'

watch(workerData)
parentPort?.postMessage('watching')
