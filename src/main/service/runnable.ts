import { closeSync, openSync, readSync } from 'node:fs'
import { dirname, extname } from 'node:path'
import type { Runnable } from '../../protocol/record.ts'
import { isFile } from '../paths.ts'
import { workloadFileIn } from '../record/workload/built-ins.ts'

const interpreters: Readonly<Record<string, string>> = { '.py': 'python3', '.sh': 'bash' }

/** How a script starts, and a program for Linux, Windows or macOS. */
const programMarks = ['#!', '\x7fELF', 'MZ\x90\0', '\xcf\xfa\xed\xfe']

/** By content, since some file systems mark every file as executable. */
function isProgram(path: string): boolean {
  const start = Buffer.alloc(4)
  const descriptor = openSync(path, 'r')
  try {
    readSync(descriptor, start)
  } finally {
    closeSync(descriptor)
  }
  return programMarks.some((mark) => start.toString('latin1').startsWith(mark))
}

export function runnableAt(path: string): Runnable | null {
  if (!isFile(path)) {
    const workload = workloadFileIn(path)
    return workload ? { workload } : null
  }
  const interpreter = interpreters[extname(path)]
  if (interpreter) return { command: [interpreter, path], cwd: dirname(path) }
  return isProgram(path) ? { command: [path], cwd: dirname(path) } : null
}
