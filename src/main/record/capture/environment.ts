import { open } from 'node:fs/promises'
import { spoolVariable } from './generate.ts'

/** Gets the capture library into programs. Close it once they have ended. */
export interface Injection {
  environment(base: NodeJS.ProcessEnv, spoolFolder: string): NodeJS.ProcessEnv
  close(): Promise<void>
}

const joined = (...items: (string | undefined)[]) => items.filter(Boolean).join(':')

export async function openInjection(library: string): Promise<Injection> {
  // LD_PRELOAD has no way to quote its separators, so such a path is reached through this process's descriptor.
  const file = /[\s:$]/.test(library) ? await open(library) : undefined
  const path = file ? `/proc/${process.pid}/fd/${file.fd}` : library
  return {
    environment: (base, spoolFolder) => ({
      ...base,
      [spoolVariable]: spoolFolder,
      LD_PRELOAD: joined(path, base.LD_PRELOAD),
      // The last layer is the one nearest to the program.
      OPENCL_LAYERS: joined(base.OPENCL_LAYERS, path),
      // NVTX loads one tool, and the user's own comes first.
      NVTX_INJECTION64_PATH: base.NVTX_INJECTION64_PATH || path,
      // AddressSanitizer refuses to start after another library, though this one replaces nothing that it does.
      ASAN_OPTIONS: joined('verify_asan_link_order=0', base.ASAN_OPTIONS),
    }),
    close: async () => file?.close(),
  }
}
