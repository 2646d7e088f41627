import type { Description } from '../../core/timeline/describe.ts'
import type { InkName } from '../../core/timeline/model.ts'
import type { Palette } from '../../core/timeline/palette.ts'
import { append, type Position } from './dom.ts'

const gap = 14

export class Tooltip {
  readonly #element: HTMLElement
  #shown = ''
  #size = { width: 0, height: 0 }

  constructor(parent: HTMLElement) {
    this.#element = append(parent, 'div', {
      position: 'fixed',
      inset: '0 auto auto 0',
      zIndex: '20',
      display: 'none',
      gridTemplateColumns: 'auto auto',
      gap: '1px 14px',
      maxWidth: 'min(420px, 100vw - 24px)',
      padding: '7px 10px',
      borderRadius: '6px',
      boxShadow: '0 4px 14px #0003',
      fontSize: '12px',
      lineHeight: '17px',
      fontVariantNumeric: 'tabular-nums',
      overflowWrap: 'anywhere',
      pointerEvents: 'none',
    })
    this.#element.role = 'tooltip'
  }

  hide(): void {
    if (this.#shown) this.#element.style.display = 'none'
    this.#shown = ''
  }

  /** `at` is in the window's coordinates. */
  show(description: Description, at: Position, palette: Palette): void {
    const key = JSON.stringify([description, palette.background])
    if (key !== this.#shown) this.#fill(description, palette)
    this.#shown = key
    const { width, height } = this.#size
    const x = at.x + gap + width < innerWidth ? at.x + gap : at.x - gap - width
    const y = at.y + gap + height < innerHeight ? at.y + gap : at.y - gap - height
    this.#element.style.transform = `translate(${Math.round(Math.max(x, 0))}px, ${Math.round(Math.max(y, 0))}px)`
  }

  #fill({ title, ink, facts }: Description, palette: Palette): void {
    const element = this.#element
    const colors = { background: palette.band, color: palette.text, border: `1px solid ${palette.border}` }
    Object.assign(element.style, { display: 'grid', ...colors })
    element.replaceChildren()
    const cell = (text: string, style: Partial<CSSStyleDeclaration>, swatch?: InkName) => {
      const box = append(element, 'div', style)
      const square = { display: 'inline-block', width: '9px', height: '9px', marginRight: '6px', borderRadius: '2px' }
      if (swatch) append(box, 'span', { ...square, background: palette[swatch] })
      box.append(text)
    }
    cell(title, { gridColumn: '1 / -1', fontWeight: '600' }, ink)
    for (const fact of facts) {
      cell(fact.name, { color: palette.muted, whiteSpace: 'nowrap' }, fact.ink)
      cell(fact.value, {})
    }
    this.#size = { width: element.offsetWidth, height: element.offsetHeight }
  }
}
