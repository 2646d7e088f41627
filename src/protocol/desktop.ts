import { z } from 'zod'
import { pathInput } from './declare.ts'

const settings = z.object({
  theme: z.enum(['system', 'light', 'dark']).catch('system'),
  sidebarOpen: z.boolean().catch(true),
  sidebarWidth: z.number().min(0).max(2000).catch(260),
  panelOpen: z.boolean().catch(true),
  /** Null until the user sets it. */
  panelHeight: z.number().min(0).max(4000).nullable().catch(null),
  panel: z.string().max(40).catch('findings'),
})

/** What the window remembers. A value that makes no sense gives way to its default. */
export const settingsSchema = settings.catch(settings.parse({}))
export type Settings = z.output<typeof settings>

const menuEntry = z.object({
  id: z.string(),
  name: z.string(),
  menu: z.enum(['File', 'Edit', 'Run', 'Timeline', 'View', 'Help']),
  /** Entries of one group stand together, between separators. */
  group: z.string().optional(),
  key: z.string().optional(),
  enabled: z.boolean(),
  checked: z.boolean().optional(),
})
export type MenuEntry = z.output<typeof menuEntry>

const filters = z.array(z.object({ name: z.string(), extensions: z.array(z.string()) }))

/** What only Electron's main process can do. */
export const desktopInputs = {
  start: z.null(),
  remember: settingsSchema,
  setMenu: z.array(menuEntry),
  chooseFile: z.object({ title: z.string(), filters: filters.optional(), folder: z.boolean().optional() }),
  chooseDestination: z.object({ title: z.string(), name: z.string(), filters }),
  showInFolder: pathInput,
  copy: z.string(),
}

export interface DesktopOutputs {
  start: {
    readonly settings: Settings
    /** The run or file named on the command line. */
    readonly target: string | null
    readonly folder: string
    readonly version: string
  }
  remember: void
  setMenu: void
  chooseFile: string | null
  chooseDestination: string | null
  showInFolder: void
  copy: void
}

export type DesktopCall = keyof DesktopOutputs
export type DesktopInput<Name extends DesktopCall> = z.output<(typeof desktopInputs)[Name]>
