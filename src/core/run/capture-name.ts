const lastPart = (path: string) => path.slice(path.lastIndexOf('/') + 1)

const pythonOptionsWithValue = ['-W', '-X', '--check-hash-based-pycs']

/** A capture is named after its program, or after the script or module that Python runs. */
export function captureName([program = '', ...rest]: readonly string[]): string {
  const name = lastPart(program)
  if (!/^(python|pypy)[\d.]*t?$/.test(name)) return name
  for (let at = 0; at < rest.length; at++) {
    const word = rest[at]
    if (word === '-' || /^-[bBdEiIOPqsSuvx]*c/.test(word)) break
    if (!word.startsWith('-')) return lastPart(word) || name
    if (/^-m./.test(word)) return word.slice(2)
    if (pythonOptionsWithValue.includes(word)) at++
  }
  return name
}
