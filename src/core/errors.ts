/** Bad usage or input. Its message is written for the user and is shown without a stack; the exit status is 2. */
export class InputError extends Error {
  override name = 'InputError'
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}
