import { palettes } from '../../core/timeline/palette.ts'

/** The chart's colours as CSS variables, so that a colour means the same in the controls: `toDevice` is `--to-device`. */
export function applyPalette(): void {
  for (const name of Object.keys(palettes.light) as (keyof typeof palettes.light)[]) {
    const variable = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`
    document.documentElement.style.setProperty(variable, `light-dark(${palettes.light[name]}, ${palettes.dark[name]})`)
  }
}
