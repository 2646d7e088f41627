// Chromium makes its sandbox from a user namespace. Where those are denied, as on Ubuntu 24.04 and later, it needs the
// helper beside its binary to be setuid root, and aborts otherwise.
import { statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { quote } from 'shell-quote'

export const sandboxHelperOf = (electron: string): string => join(dirname(electron), 'chrome-sandbox')
export const sandboxHelperMode = 0o4755

/** For a line of Chromium's standard error. */
export const isSandboxFailure = (line: string): boolean =>
  /SUID sandbox helper binary was found, but|No usable sandbox|setuid sandbox is not running as root|^LaunchProcess: failed to execvp/.test(
    line,
  )

/** One line that says what to do after such a failure. */
export function sandboxAdvice(electron: string): string {
  const helper = sandboxHelperOf(electron)
  const found = statSync(helper, { throwIfNoEntry: false })
  const problem = "This system denies the user namespaces that the window's sandbox needs"
  if (!found) return `${problem}, and the helper ${helper} is missing. Install Electron again.`
  // Chromium splits the helper's path at spaces.
  if (helper.includes(' ')) {
    return `${problem}, and its helper cannot start from a path with a space. Move Queuescope, or install the .deb.`
  }
  if (found.uid === 0 && (found.mode & 0o7777) === sandboxHelperMode) {
    return `${problem}, and ignores the setuid bit of ${helper}. Move Queuescope off a nosuid disk, or install the .deb.`
  }
  const path = quote([helper])
  return `${problem}. Run once: sudo chown root:root ${path} && sudo chmod ${sandboxHelperMode.toString(8)} ${path}`
}
