// oxlint-disable-next-line no-restricted-imports
import picocolors from 'picocolors'

/** On Windows picocolors also colours what goes into a file or a pipe. */
const isRedirected = process.platform === 'win32' && !process.stdout.isTTY && !process.env.FORCE_COLOR

export const colors = picocolors.createColors(picocolors.isColorSupported && !isRedirected)
