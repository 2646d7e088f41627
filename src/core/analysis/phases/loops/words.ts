import { plainLine } from '../../../text.ts'
import { Kind, kindNames } from '../../../trace/model.ts'

const longestName = 48

/** Such as `kernel "scale"` or `clEnqueueReadBuffer`. */
export function workTitle({ kind, name }: { readonly kind: number; readonly name: string }): string {
  const short = plainLine(name, longestName)
  return kind === Kind.kernel && short ? `kernel "${short}"` : short || `a ${kindNames[kind]}`
}
