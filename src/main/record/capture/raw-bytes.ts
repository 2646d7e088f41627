// Node can start a program only with UTF-8, so other bytes travel to the supervisor as `%E9`, and it turns them back.
import type { Inheritance } from '../../inheritance.ts'

const escaped = (bytes: Buffer): string =>
  bytes.toString('latin1').replace(/[%\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16)}`)

/** `options` tell the supervisor which arguments and variables are escaped. */
export function escapeRawBytes(
  command: readonly string[],
  base: NodeJS.ProcessEnv,
  inheritance: Inheritance | undefined,
): { command: string[]; env: NodeJS.ProcessEnv; options: string[] } {
  const options: string[] = []
  // Two of them may read alike, so they are matched in order, from the end, where the program's own stand.
  const unmatched = [...(inheritance?.rawArguments ?? [])]
  const words = [...command]
  for (let index = words.length - 1; index > 0; index--) {
    const match = unmatched.findLastIndex((raw) => raw.toString() === words[index])
    if (match < 0) continue
    words[index] = escaped(unmatched.splice(match)[0])
    options.push('-a', String(words.length - 1 - index))
  }
  const env = { ...base }
  for (const raw of inheritance?.rawVariables ?? []) {
    const sign = raw.indexOf('=')
    const [name, value] = [raw.subarray(0, sign).toString(), raw.subarray(sign + 1)]
    if (env[name] !== value.toString()) continue
    env[name] = escaped(value)
    options.push('-e', name)
  }
  return { command: words, env, options }
}
