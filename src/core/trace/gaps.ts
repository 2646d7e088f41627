import type { TraceHeader } from './header.ts'

// What a recording lacks so badly that it can have no verdict. Every headline and picture says this first.

type Header = Pick<TraceHeader, 'devices' | 'notes'>

/** The recorder's note on a function that it passed through. Stored runs name the function nowhere else. */
const unrecordedNote = /^The program called (\w+), which Queuescope does not record/

/**
 * Functions that make, describe or free objects, or record into a command buffer. They can hide which memory a kernel uses, but they put no command
 * in a queue and wait for none. Any other function may.
 */
const objectsOnly = /^cl(Command|Create|Import|Set|Update|Remap|\w*Alloc|(?!Enqueue|\w*Blocking)\w*Free)/

const functionsNamed = 2

/** The functions that the program called and the recorder does not know. */
export const unrecordedFunctions = ({ notes }: Pick<Header, 'notes'>): string[] =>
  notes.flatMap((note) => unrecordedNote.exec(note)?.[1] ?? [])

/** For a file that names such functions. Null if `name` could be no function's. */
export const noteOnUnrecorded = (name: string): string | null =>
  /^\w{1,200}$/.test(name) ? `The program called ${name}, which Queuescope does not record.` : null

/** Those of them that may have put commands in a queue. */
export const unrecordedEnqueues = (header: Pick<Header, 'notes'>): string[] =>
  unrecordedFunctions(header).filter((name) => name.startsWith('clEnqueue') || !objectsOnly.test(name))

/** Whether the devices may have run commands that the trace does not hold. Its idle time then means nothing. */
export const commandsAreMissing = (header: Pick<Header, 'notes'>): boolean => unrecordedEnqueues(header).length > 0

/** It leaves the verdict standing, and follows it wherever that is given in words. */
export const mixedReplayNote =
  'Replays that hold both kernels and transfers count as compute: their transfer time, and any overlap within them, is unknown.'

/** Whole commands, a device's times, or what tells kernels from transfers. */
export type Missing = 'commands' | 'times' | 'kinds'

export function missingOn(header: Header & Pick<TraceHeader, 'has'>, device: number): Missing | null {
  if (header.devices[device].clock.placeholders) return 'times'
  if (commandsAreMissing(header)) return 'commands'
  return header.has.kinds ? null : 'kinds'
}

/** Such as `clEnqueueMemcpyINTEL, clEnqueueMemFillINTEL, and 2 more`. */
export function listFunctions(names: readonly string[]): string {
  const more = names.length - functionsNamed
  return new Intl.ListFormat('en').format(more > 1 ? [...names.slice(0, functionsNamed), `${more} more`] : names)
}

/** Null if the recording has every command, with real times. */
export function gapSentence(header: Header): string | null {
  const enqueues = unrecordedEnqueues(header)
  const placeholders = header.devices.filter(({ clock }) => clock.placeholders).length
  const whose = placeholders < header.devices.length ? "one device's driver" : 'the driver'
  const sentences = [
    enqueues.length > 0 && `Commands are missing: Queuescope does not record ${listFunctions(enqueues)}.`,
    placeholders > 0 && `Device times are missing: ${whose} gives placeholders instead of timestamps.`,
  ]
  return sentences.filter(Boolean).join(' ') || null
}
