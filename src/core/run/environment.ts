import type { CaptureOrigin, Origin } from './model.ts'

// A variable's value may be a secret. Besides those that the window sets, a command can set some itself: after `env`,
// through a launcher's option, or in a shell script. `size=1` among a program's own arguments is no variable.

export const maskedValue = '***'

/** Gives the text that takes the place of a variable's value. */
type Replace = (name: string, value: string) => string

const assignment = /^([A-Za-z_]\w*)(\+?=)(.*)$/s
/** These take assignments, among their options, before the program that they start. */
const takesAssignments = /^(env|sudo|doas)$/
const optionWithValue = /^-[ugChpaD]$|^--(unset|chdir|user|group|argv0)$/
const splitsItsValue = /^(-[iv0]*S|--split-string)$/
const declaresVariables = /^(export|declare|typeset|local|readonly)$/
const shell = /^((ba|da|a|z|k|c|tc|fi)?sh|su|runuser|script|flock)$/
const remoteShell = /^(ssh|rsh|pdsh|clush|eval|watch)$/
const launcher =
  /^(mpi(run|exec).*|(ort|prt)erun|[sa]run|jsrun|sbatch|salloc|qsub|bsub|docker|podman|singularity|apptainer|systemd-run|flatpak|strace)$/
const variableOption = /^(?:-[xeEv]|-g?env|--(?:env|setenv|export))$/
const keyword = /^(if|then|elif|else|while|until|do|time|!|\{)$/

/** A shell word, with its quotes and substitutions, or a sign that ends a command. */
const shellToken =
  /(?:\$\((?:[^()]|\([^()]*\))*\)|\$\{[^}]*\}|`[^`]*`|'[^']*'?|"(?:\\.|[^"\\])*"?|\\.|[^\s;&|()])+|[;&|()\n]/gs

const programName = (word: string) => word.slice(word.lastIndexOf('/') + 1)

/** What lies inside the quotes, if they enclose the whole word. */
function insideQuotes(word: string, change: (text: string) => string): string {
  const [, quote, text] = /^(['"])(.*)\1$/s.exec(word) ?? [word, '', word]
  return quote + change(text) + quote
}

function inAssignment(word: string, replace: Replace): string {
  return insideQuotes(word, (text) =>
    text.replace(assignment, (_, name: string, sign: string, value: string) => name + sign + replace(name, value)),
  )
}

/** Slurm and PBS take a list, as in `ALL,A=1,B=2`. A value with a comma runs to the next name. */
const inList = (word: string, replace: Replace): string =>
  insideQuotes(word, (text) =>
    text
      .split(/,(?=[A-Za-z_]\w*=)/)
      .map((item) => inAssignment(item, replace))
      .join(),
  )

const isAssignment = (word: string) => assignment.test(word.replace(/^['"]/, ''))

/** One command's words. A wrapper such as `nice` may stand before any of the programs that set variables. */
function inWords(given: readonly string[], inScript: boolean, replace: Replace): string[] {
  const words = [...given]
  const script = (word: string) =>
    inScript ? insideQuotes(word, (text) => inShellText(text, replace)) : inShellText(word, replace)
  let assigning = inScript
  const seen = { shell: false, remoteShell: false, launcher: false, declaration: false }
  for (let at = 0; at < words.length; at++) {
    const word = words[at]
    const [, option, joined] = /^(--[\w-]+=|-[xeES](?=\w+=))(.*)$/s.exec(word) ?? []
    const name = option?.replace(/=$/, '') ?? word
    const changeValue = (change: (value: string) => string) => {
      if (option) words[at] = option + change(joined)
      else if (++at < words.length) words[at] = change(words[at])
    }
    if ((assigning || seen.declaration) && isAssignment(word)) words[at] = inAssignment(word, replace)
    else if (assigning && splitsItsValue.test(name)) changeValue(script)
    else if (assigning && optionWithValue.test(word)) at++
    else if (assigning && (word.startsWith('-') || keyword.test(word))) continue
    else if (seen.shell && /^(-[a-zA-Z]*c[a-z]*|--command)$/.test(name)) changeValue(script)
    else if (seen.launcher && /^-g?env$/.test(word) && at + 2 < words.length && !words[at + 1].includes('=')) {
      words[at + 2] = replace(words[at + 1], words[at + 2])
      at += 2
    } else if (seen.launcher && variableOption.test(name)) changeValue((value) => inList(value, replace))
    else if (seen.launcher && name === '--wrap') changeValue(script)
    else if (seen.remoteShell) words[at] = script(word)
    else {
      const program = programName(word)
      assigning = takesAssignments.test(program)
      seen.shell ||= shell.test(program)
      seen.remoteShell ||= remoteShell.test(program)
      seen.launcher ||= launcher.test(program)
      seen.declaration ||= inScript && declaresVariables.test(program)
    }
  }
  return words
}

/** Keeps the text as it was written, apart from the values. */
function inShellText(text: string, replace: Replace): string {
  const commands: string[][] = [[]]
  for (const [token] of text.matchAll(shellToken)) {
    if (/^[;&|()\n]$/.test(token)) commands.push([token], [])
    else commands.at(-1)!.push(token)
  }
  // A lone word would otherwise be read as a script again, for ever.
  const isPlainWord = commands.length === 1 && commands[0].length === 1 && !/['"]/.test(text)
  if (isPlainWord) return inAssignment(text, replace)
  const tokens = commands.flatMap((words) => inWords(words, true, replace)).values()
  return text.replace(shellToken, () => tokens.next().value!)
}

/** What may be printed and exported. The library gives runs out in this form. */
export function withMaskedEnvironment(origin: Origin): Origin {
  if (origin.type !== 'capture') return origin
  return { ...origin, command: inWords(origin.command, false, () => maskedValue), environment: {} }
}

/** Every variable that the user set for the program, in the window or in the command. */
export function variablesOf({ command, environment }: CaptureOrigin): Record<string, string> {
  const variables = new Map(Object.entries(environment))
  inWords(command, false, (name, value) => {
    variables.set(name, value)
    return value
  })
  return Object.fromEntries(variables)
}
