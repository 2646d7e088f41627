import { firstOf } from '../columns/table.ts'
import { runId } from './ids.ts'
import { Access, Kind, MemoryType, none, type Trace } from './model.ts'
import { memoryName, siteName } from './names.ts'
import { commandTitle } from './titles.ts'
import { commandId } from './command-ids.ts'

// Phrases for findings. Each starts in lower case; `sentence` capitalises the first.

export const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1)

/** Such as `queue "upload"` or `queue 2`. */
export function describeQueue(trace: Trace, queue: number): string {
  const name = trace.queues[queue].name || String(queue)
  if (/^queue \S+$/i.test(name)) return name
  return /^\d+$/.test(name) ? `queue ${name}` : `queue "${name}"`
}

/** Such as `"slot 0"` or `buffer 3`. */
export function describeMemory(trace: Trace, memory: number): string {
  const name = memoryName(trace, memory)
  return trace.strings[trace.memories.name[memory]] === name ? `"${name}"` : name
}

/** Such as `thread "camera"` or `thread 2`. */
export function describeThread(trace: Trace, thread: number): string {
  const name = trace.threads[thread].name || String(thread)
  if (/\bthread\b/i.test(name)) return name
  return /^\d+$/.test(name) ? `thread ${name}` : `thread "${name}"`
}

/** Such as `clFinish (main.c:42)`. */
export function describeCall(trace: Trace, call: number): string {
  const site = siteName(trace, call)
  return `${trace.strings[trace.calls.name[call]]}${site ? ` (${site})` : ''}`
}

/** Such as `kernel "scale" #4` or `read #5`: for a command that the sentence has already introduced. */
export function nameCommand(trace: Trace, command: number): string {
  const { kind, name } = trace.commands
  return commandTitle(kind[command], trace.strings[name[command]], commandId(trace, runId(trace, 'commands', command)))
}

/** Such as `kernel "scale" #4 (main.c:40)` or `read #5 of "slot 0" (queue "download", main.c:42)`. */
export function describeCommand(trace: Trace, command: number, { queue = false, memory = true } = {}): string {
  const subject = memory ? subjectOf(trace, command) : none
  const kind = trace.commands.kind[command]
  const preposition = kind === Kind.write || kind === Kind.copy ? 'to' : 'of'
  const object = subject === none ? '' : ` ${preposition} ${describeMemory(trace, subject)}`
  const places = [
    queue && describeQueue(trace, trace.commands.queue[command]),
    siteName(trace, trace.commands.call[command]),
  ]
  const place = places.filter(Boolean).join(', ')
  return `${nameCommand(trace, command)}${object}${place && ` (${place})`}`
}

/** The device memory that a transfer is about: the one that it writes, if it has two. */
function subjectOf({ commands, accesses, memories }: Trace, command: number): number {
  let subject = none
  if (commands.kind[command] === Kind.kernel) return subject
  for (let access = firstOf(commands.accessesEnd, command); access < commands.accessesEnd[command]; access++) {
    const memory = accesses.memory[access]
    if (memories.type[memory] === MemoryType.host) continue
    if (subject === none || accesses.mode[access] & Access.write) subject = memory
  }
  return subject
}
