import { Direction, isTransfer, Kind } from '../trace/model.ts'
import { inkNames, type InkName } from './model.ts'

export type Theme = 'light' | 'dark'

export type Palette = Readonly<
  Record<
    | InkName
    | 'idle'
    | 'background'
    | 'band'
    | 'grid'
    | 'border'
    | 'text'
    | 'muted'
    | 'accent'
    | 'selection'
    | 'outlier',
    string
  >
>

// The hues follow Okabe and Ito's set, which stay apart under the common kinds of colour blindness.
export const palettes: Readonly<Record<Theme, Palette>> = {
  light: {
    compute: '#1d6cbb',
    transfer: '#ea8f23',
    both: '#14ab80',
    idle: '#eceef2',
    toDevice: '#efb93c',
    fromDevice: '#cf78aa',
    withinDevice: '#8a6a24',
    marker: '#565e6b',
    enqueue: '#7f8b9d',
    call: '#b9c1cd',
    blocked: '#dba595',
    build: '#8fcbee',
    region: '#d6dcf0',
    background: '#ffffff',
    band: '#f5f6f8',
    grid: '#eceef2',
    border: '#d9dde3',
    text: '#1b1f27',
    muted: '#626b7a',
    accent: '#3563e9',
    selection: '#11151c',
    outlier: '#b3261e',
  },
  dark: {
    compute: '#418fe2',
    transfer: '#ee9a3a',
    both: '#35cb9d',
    idle: '#252932',
    toDevice: '#e9c050',
    fromDevice: '#db8bb9',
    withinDevice: '#9a7b35',
    marker: '#5c6470',
    enqueue: '#8793a5',
    call: '#4f5867',
    blocked: '#85493a',
    build: '#a5d6f2',
    region: '#363f5e',
    background: '#16181d',
    band: '#1d2027',
    grid: '#23272f',
    border: '#323742',
    text: '#e6e9ef',
    muted: '#99a2b1',
    accent: '#7c9dff',
    selection: '#ffffff',
    outlier: '#ff8a80',
  },
}

/** What a legend calls each colour. */
export const inkTitles: Readonly<Record<InkName, string>> = {
  compute: 'Compute',
  transfer: 'Transfer',
  both: 'Both',
  toDevice: 'To device',
  fromDevice: 'From device',
  withinDevice: 'Within device',
  marker: 'Other command',
  enqueue: 'Enqueue',
  call: 'Other call',
  blocked: 'Blocked',
  build: 'Build',
  region: 'Region',
}

export const markerInk = inkNames.command.indexOf('marker')

/** A position in `inkNames.command`, where the three directions have their own numbers. */
export function commandInk(kind: number, direction: number): number {
  if (kind === Kind.kernel) return 0
  return isTransfer(kind) ? direction || Direction.withinDevice : markerInk
}

export const commandInkName = (kind: number, direction: number): InkName =>
  inkNames.command[commandInk(kind, direction)]

const channels = (color: string) => [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16))

/** `amount` of `color` over `base`. */
export function blend(color: string, base: string, amount: number): string {
  const under = channels(base)
  const mixed = channels(color).map((value, i) => Math.round(value * amount + under[i] * (1 - amount)))
  return `#${mixed.map((value) => value.toString(16).padStart(2, '0')).join('')}`
}

/** Black or white, whichever reads better on `color`. */
export function textOn(color: string): string {
  const [red, green, blue] = channels(color).map((value) => (value / 255) ** 2.2)
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.2 ? '#11151c' : '#ffffff'
}
