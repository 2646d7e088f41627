import { palettes } from '../timeline/palette.ts'
import type { ReportFinding } from './model.ts'

/** The timeline's colours, a text colour for each severity, and one for what has improved. */
export const reportPalettes = {
  light: { ...palettes.light, error: '#b3261e', warning: '#a85200', good: '#1a7036', note: palettes.light.muted },
  dark: { ...palettes.dark, error: '#ff8a80', warning: '#f0b35c', good: '#7dd693', note: palettes.dark.muted },
}

export type TextInk = keyof typeof reportPalettes.light

export const findingInk = ({ change, severity }: ReportFinding): TextInk => (change === 'gone' ? 'good' : severity)

const diffInks: Partial<Record<string, TextInk>> = { '+': 'good', '-': 'error', '@': 'muted' }

export const diffInk = (line: string): TextInk => diffInks[line[0]] ?? 'text'
