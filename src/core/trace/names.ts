import { runId } from './ids.ts'
import type { DeviceInfo } from './header.ts'
import type { Trace } from './model.ts'
import { memoryTitle, siteTitle } from './titles.ts'

/** What every page and report calls a device. Those of one rank and host that share a name are numbered from 1. */
export function deviceLabel({ devices }: { readonly devices: readonly DeviceInfo[] }, device: number): string {
  const { name, host, rank } = devices[device]
  const twins = devices.filter((other) => other.rank === rank && other.host === host && other.name === name)
  const numbered = twins.length > 1 ? `${name} #${twins.indexOf(devices[device]) + 1}` : name
  const place = [rank !== undefined && `Rank ${rank}`, host].filter(Boolean).join(' on ')
  return place ? `${place}, ${numbered}` : numbered
}

export function memoryName(trace: Trace, memory: number): string {
  const { name, type, flags, root } = trace.memories
  const ownerType = root[memory] === memory ? null : type[root[memory]]
  return memoryTitle(
    trace.strings[name[memory]],
    type[memory],
    flags[memory],
    ownerType,
    runId(trace, 'memories', memory),
  )
}

/** Such as `main.c:42`, or null when nothing is known of where the call was made. */
export function siteName(trace: Trace, call: number): string | null {
  return siteTitle(trace.sites[trace.calls.site[call]])
}
