// Tells the frames of a call stack that are the user's from those of libraries, by where their files lie.
import { existsSync } from 'node:fs'
import { dirname, isAbsolute, join, relative } from 'node:path'
import type { Place } from '../../../core/trace/header.ts'

/** Where package managers and compilers put things. */
const installed =
  /^(\/usr(\/local)?)?\/(lib(32|64|exec)?|include|share)\/|^\/nix\/store\/|\/(site|dist)-packages\/|\/lib(64)?\/python3[\d.]*t?\/|\/include\/(c\+\+|CL|sycl)\/|^\/rustc\/|\/\.cargo\/(registry|git)\//
/** Where projects keep copies of other people's code. Hidden folders hold environments and package caches. */
const vendored = /(^|\/)((third|3rd)[-_]?party|extern(als?)?|vendor|_?deps|subprojects|vcpkg_installed|\.[^./][^/]*)\//i
const libraryFolder = /\/lib(64)?\//
/** Without debugging information, only its name shows that a function came from a library's header. */
const headerLibrary = /^(std|__gnu_cxx|cl|sycl|boost|viennacl|vex)::/
const typedAtPrompt = /^<(stdin|i?python-input-)/

const holds = (folder: string, file: string) => !relative(folder, file).startsWith('../')
const isPython = ({ file, module }: Place) => file !== undefined && module === undefined

export class OwnCode {
  readonly #repositories = new Map<string, string | null>()
  readonly #existing = new Map<string, boolean>()
  readonly #judged = new Map<string, boolean>()

  /** Which frames, innermost first, are the user's. The outermost one that nobody installed shows their project. */
  inStack(stack: readonly Place[]): boolean[] {
    const possible = stack.map((frame, at) => this.#mayBeOwn(frame, at === stack.length - 1))
    const files = stack.flatMap(({ file }, at) => (possible[at] && file && isAbsolute(file) ? [file] : []))
    // A launcher such as `bin/pytest` has no extension, and a test framework may hold `main`.
    const main = files.findLast((file) => /\.\w+$/.test(file) && !vendored.test(file)) ?? files.at(-1)
    return stack.map((frame, at) => {
      if (!possible[at] || !main || !frame.file || !isAbsolute(frame.file)) return possible[at]
      const key = `${main}\0${frame.file}`
      if (!this.#judged.has(key)) this.#judged.set(key, this.#isInProject(frame.file, main, isPython(frame)))
      return this.#judged.get(key)!
    })
  }

  #mayBeOwn({ file, module = '', function: name }: Place, isOutermost: boolean): boolean {
    if (file?.startsWith('<')) return typedAtPrompt.test(file) || (isOutermost && file === '<string>')
    if (!file) return !libraryFolder.test(module) && !installed.test(module) && !headerLibrary.test(name ?? '')
    // A packaged library's lines are those of the machine that built it.
    return !installed.test(file) && !(libraryFolder.test(module) && !this.#exists(file))
  }

  #isInProject(file: string, main: string, python: boolean): boolean {
    if (vendored.test(relative(dirname(main), file))) return false
    const [repository, mainRepository] = [file, main].map((each) => this.#repositoryOf(dirname(each)))
    if (repository) return repository === mainRepository
    if (mainRepository) return false
    if (python) return holds(dirname(main), file)
    const headersOf = /^(.*)\/include\//.exec(file)?.[1]
    return headersOf === undefined || holds(headersOf, main)
  }

  #repositoryOf(folder: string): string | null {
    if (!this.#repositories.has(folder)) {
      const above = () => (dirname(folder) === folder ? null : this.#repositoryOf(dirname(folder)))
      this.#repositories.set(folder, existsSync(join(folder, '.git')) ? folder : above())
    }
    return this.#repositories.get(folder)!
  }

  #exists(file: string): boolean {
    if (!this.#existing.has(file)) this.#existing.set(file, existsSync(file))
    return this.#existing.get(file)!
  }
}

/** The frame that names a call: the user's first, or where they have none that can be named, a library's. */
export function namingFrame(stack: readonly Place[], own: readonly boolean[]): number {
  const firstOwn = own.indexOf(true)
  const choices: ((frame: Place, at: number) => unknown)[] = [
    ({ file }, at) => own[at] && file,
    // In a stripped program, the next frame that has a name is often `main`, which would name every call alike.
    ({ function: name }, at) => at === firstOwn && name,
    ({ function: name }) => name && !/^cl(::|[A-Z])/.test(name),
  ]
  return choices.map((choice) => stack.findIndex(choice)).find((at) => at >= 0) ?? 0
}
