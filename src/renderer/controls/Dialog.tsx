import { X } from 'lucide-react'
import { type ComponentProps, type ReactNode, useLayoutEffect, useRef } from 'react'
import { IconButton } from './IconButton.tsx'

/** Open while it is mounted. It takes the focus to the control marked `data-focus`, and gives it back afterwards. */
export function Modal({ onClose, ...dialog }: Omit<ComponentProps<'dialog'>, 'onClose'> & { onClose(): void }) {
  const ref = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => {
    const element = ref.current!
    element.showModal()
    element.querySelector<HTMLElement>('[data-focus]')?.focus()
    return () => element.close()
  }, [])
  return <dialog ref={ref} onCancel={onClose} {...dialog} />
}

interface DialogProps {
  readonly title: string
  readonly className?: string
  readonly onClose: () => void
  /** The main button, which Enter presses. Without it the dialog only informs. */
  readonly submit?: { readonly name: string; readonly disabled?: boolean; run(): void }
  readonly children: ReactNode
}

export function Dialog({ title, className, onClose, submit, children }: DialogProps) {
  return (
    <Modal aria-label={title} className={className} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault()
          submit?.run()
        }}
      >
        <header className="dialog-head toolbar">
          <h2 className="spacer clip">{title}</h2>
          <IconButton icon={X} label="Close" onClick={onClose} />
        </header>
        <div className="dialog-body">{children}</div>
        {submit && (
          <footer className="dialog-foot toolbar">
            <button type="button" onClick={onClose}>
              Cancel
            </button>
            <button className="primary" disabled={submit.disabled}>
              {submit.name}
            </button>
          </footer>
        )}
      </form>
    </Modal>
  )
}
