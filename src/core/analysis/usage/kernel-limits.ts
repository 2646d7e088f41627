import type { KernelLimits, TraceHeader } from '../../trace/header.ts'

export type Limits = Omit<KernelLimits, 'kernel' | 'device'>

/**
 * Looks up what the driver told of a kernel on a device. Several programs may have a kernel of one name, and then the
 * tightest limits and the largest needs stand for all.
 */
export function limitsLookup({
  kernelLimits = [],
  devices,
}: TraceHeader): (name: string, device: number) => Limits | null {
  const byName = Map.groupBy(kernelLimits, ({ kernel }) => kernel)
  return (name, device) => {
    const told = byName.get(name)?.filter((limits) => limits.device === devices[device].id) ?? []
    if (told.length === 0) return null
    const all = (field: keyof Limits, choose: (a: number, b: number) => number) =>
      told.reduce((chosen, limits) => choose(chosen, limits[field]), told[0][field])
    return {
      maxWorkGroupSize: all('maxWorkGroupSize', Math.min),
      preferredMultiple: all('preferredMultiple', Math.min),
      localBytes: all('localBytes', Math.max),
      privateBytes: all('privateBytes', Math.max),
    }
  }
}
