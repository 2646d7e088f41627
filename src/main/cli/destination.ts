// The stream for which text is being made. Only a terminal gets colours and broken lines.

let current: NodeJS.WriteStream = process.stdout

export const destination = (): NodeJS.WriteStream => current

/** Makes text for `stream`. Any other text is made for standard output. */
export function textFor(stream: NodeJS.WriteStream, make: () => string): string {
  const before = current
  current = stream
  try {
    return make()
  } finally {
    current = before
  }
}
