// The chart styles itself, so that a report needs no style sheet for it.

export function append<Tag extends keyof HTMLElementTagNameMap>(
  parent: Element,
  tag: Tag,
  style: Partial<CSSStyleDeclaration> = {},
  text = '',
): HTMLElementTagNameMap[Tag] {
  const element = parent.appendChild(document.createElement(tag))
  Object.assign(element.style, style)
  element.textContent = text
  return element
}

export interface Position {
  readonly x: number
  readonly y: number
}

export function positionIn(element: Element, { clientX, clientY }: MouseEvent): Position {
  const { left, top } = element.getBoundingClientRect()
  return { x: clientX - left, y: clientY - top }
}

/** Follows the pointer that went down, wherever it goes, until it is released. */
export function followDrag(
  element: HTMLElement,
  down: PointerEvent,
  move: (at: Position) => void,
  end: (cancelled: boolean) => void = () => {},
): void {
  const dragging = new AbortController()
  const { signal } = dragging
  const finish = (event: Event) => {
    dragging.abort()
    end(event.type === 'pointercancel')
  }
  element.setPointerCapture(down.pointerId)
  element.addEventListener('pointermove', (event) => move(positionIn(element, event)), { signal })
  element.addEventListener('pointerup', finish, { signal })
  element.addEventListener('pointercancel', finish, { signal })
}
