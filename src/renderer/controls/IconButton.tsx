import type { LucideIcon } from 'lucide-react'
import type { ComponentProps } from 'react'

interface IconButtonProps extends ComponentProps<'button'> {
  readonly icon: LucideIcon
  readonly label: string
}

export function IconButton({ icon: Icon, label, ...button }: IconButtonProps) {
  return (
    <button type="button" className="quiet icon" aria-label={label} title={label} {...button}>
      <Icon size={15} />
    </button>
  )
}
