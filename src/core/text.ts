/** What steers a terminal, reverses text or is illegal in XML. Line ends and tabs are left to the callers. */
const unsafe = /[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069\uFFFE\uFFFF]/gu

/** Text from a user's program or file, safe to show anywhere. */
export const plain = (text: string): string => text.toWellFormed().replace(unsafe, '\uFFFD')

/** The same on one line, and cut after `maxLength` characters. */
export function plainLine(text: string, maxLength = 2000): string {
  const short = text.length > maxLength ? `${text.slice(0, maxLength)}…` : text
  return plain(short.replace(/[\t\n\r\u2028\u2029]+/g, ' '))
}
