/** How every filter in the window's frame matches: each typed word, in any order and any case. */
export function hasEveryWord(text: string, typed: string): boolean {
  const lower = text.toLowerCase()
  return typed
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word))
}
