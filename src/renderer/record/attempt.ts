import { messageOf } from '../../core/errors.ts'

/** For checking a field as it is typed. */
export function attempt<Value>(read: () => Value): { value?: Value; error?: string } {
  try {
    return { value: read() }
  } catch (error) {
    return { error: messageOf(error) }
  }
}
