import { palettes } from '../timeline/palette.ts'

/** The timeline's colours, and a text colour for each severity. */
export const reportPalettes = {
  light: { ...palettes.light, error: '#b3261e', warning: '#a85200', note: palettes.light.muted },
  dark: { ...palettes.dark, error: '#ff8a80', warning: '#f0b35c', note: palettes.dark.muted },
}
