import { parentPort, workerData } from 'node:worker_threads'
import { watch } from '../record/workload/runner/watchdog.ts'

watch(workerData)
parentPort?.postMessage('watching')
