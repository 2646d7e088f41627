import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import type { TraceHeader } from '../core/trace/header.ts'

interface Bindings extends WebAssembly.ModuleImports {
  __wbg_set_wasm(exports: WebAssembly.Exports): void
  demangle_any(name: string): string
}

let bindings: Bindings | undefined

/** The package's own entry imports its WebAssembly in a way that only bundlers understand. */
function loadDemangler(): Bindings {
  const require = createRequire(import.meta.url)
  const loaded: Bindings = require('gecko-profiler-demangle/index_bg.js')
  const module = new WebAssembly.Module(readFileSync(require.resolve('gecko-profiler-demangle/index_bg.wasm')))
  const { exports } = new WebAssembly.Instance(module, { './index_bg.js': loaded })
  loaded.__wbg_set_wasm(exports)
  ;(exports.__wbindgen_start as () => void)()
  return loaded
}

const isMangled = (name: string) => name.startsWith('_Z')

/** SYCL names a kernel by the name of a type, which is often a lambda inside the lambda that submits it. */
const shortened = (name: string) =>
  name
    .replace(/^typeinfo name for /, '')
    .replaceAll('sycl::_V1::', 'sycl::')
    .replaceAll(/\{lambda\(sycl::handler&\)#(\d+)\}::operator\(\)\(sycl::handler&\)( const)?/g, 'submit#$1')

/** The same header with readable names for the kernels that a C++ or SYCL compiler mangled. Distinct names stay distinct. */
export function demangled(header: TraceHeader): TraceHeader {
  const { strings, signatures, kernelLimits, builds } = header
  const mangled = new Set([...strings, ...(builds ?? []).flatMap(({ kernels }) => kernels)].filter(isMangled))
  if (mangled.size === 0) return header
  const taken = new Set(strings)
  const names = new Map<string, string>()
  for (const name of mangled) {
    const full = (bindings ??= loadDemangler()).demangle_any(name)
    // Of a name that it cannot read, the library only drops the underscore.
    if (name.endsWith(full)) continue
    const readable = [shortened(full), full].find((each) => !taken.has(each)) ?? name
    taken.add(readable)
    names.set(name, readable)
  }
  const nameOf = (name: string) => names.get(name) ?? name
  return {
    ...header,
    strings: strings.map(nameOf),
    signatures: signatures.map((signature) => ({ ...signature, name: nameOf(signature.name) })),
    ...(kernelLimits && { kernelLimits: kernelLimits.map((limits) => ({ ...limits, kernel: nameOf(limits.kernel) })) }),
    ...(builds && { builds: builds.map((build) => ({ ...build, kernels: build.kernels.map(nameOf) })) }),
  }
}
