import type { OpenRun } from './open-run.ts'

/** @deprecated Call `open.scope`. */
export const scopeOfRun = (open: OpenRun, name: string | undefined) => open.scope(name)
