import { currentActions, isRunnable, runAction } from './registry.ts'

const isMac = navigator.platform.startsWith('Mac')

const keyLabels: Record<string, string> = {
  Mod: isMac ? '⌘' : 'Ctrl',
  Escape: 'Esc',
  ArrowUp: '↑',
  ArrowDown: '↓',
  ArrowLeft: '←',
  ArrowRight: '→',
}

const partsOf = (key: string) => key.split(/\+(?!$)/)

export const labelsOf = (key: string): string[] => partsOf(key).map((part) => keyLabels[part] ?? part)

/** On a Mac, Ctrl+click is the right button. */
export const addingClick = `${keyLabels.Mod}+click`

/** On a Mac, Option and a digit type a sign such as ™. */
function nameOf({ key, code, altKey }: KeyboardEvent): string {
  return isMac && altKey && key > '~' ? code.replace('Digit', '') : key
}

function matches(key: string, event: KeyboardEvent): boolean {
  const parts = partsOf(key)
  const name = parts.at(-1)!
  // Which of Shift, AltGr and a Mac's Option a symbol or digit needs depends on the keyboard.
  const isSymbol = /^[^a-z]$/i.test(name)
  const altGraph = isSymbol && event.getModifierState('AltGraph')
  return (
    nameOf(event).toUpperCase() === name.toUpperCase() &&
    (altGraph || parts.includes('Mod') === (isMac ? event.metaKey : event.ctrlKey)) &&
    (altGraph || (parts.includes('Alt') ? event.altKey : !event.altKey || (isSymbol && isMac))) &&
    (isSymbol || parts.includes('Shift') === event.shiftKey)
  )
}

/** Whether the focused control has a use of its own for this key. */
function belongsToControl({ target, key, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  if (!(target instanceof Element)) return false
  if (target.closest('dialog')) return true
  if (target.matches('textarea, input:not([type=checkbox], [type=radio])')) {
    return ctrlKey || metaKey ? /^([acvxyz]|Arrow.*|Home|End|Backspace|Delete)$/i.test(key) : !/^F\d/.test(key)
  }
  if (target.matches('select') && /^(Arrow|Home|End|Page)/.test(key)) return true
  // A list jumps to the option that starts with what is typed.
  if (target.matches('select') && /^[\p{L}\p{N}]$/u.test(key) && !ctrlKey && !metaKey && !altKey) return true
  return target.matches('button, select, summary, input') && (key === 'Enter' || key === ' ')
}

export function handleKey(event: KeyboardEvent): void {
  if (event.defaultPrevented || belongsToControl(event)) return
  const action = currentActions().find((one) => isRunnable(one) && one.keys?.some((key) => matches(key, event)))
  if (!action) return
  event.preventDefault()
  if (!event.repeat || !action.once) runAction(action.id)
}
