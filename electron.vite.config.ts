import { globSync } from 'node:fs'
import { basename } from 'node:path'
import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'
import type { Plugin } from 'vite'
import { fingerprintOf } from './src/main/fingerprint.ts'
import { bundleViewer } from './src/main/library/formats/report/bundle-viewer.ts'

// Each file in src/main/entries starts a process or a worker; see `entryPath`.
const entries = Object.fromEntries(globSync('src/main/entries/*.ts').map((file) => [basename(file, '.ts'), file]))

const reportViewer: Plugin = {
  name: 'report-viewer',
  async generateBundle() {
    this.emitFile({ type: 'asset', fileName: 'report-viewer.js', source: await bundleViewer() })
  },
}

// The bundled libraries' licences ask that their notices travel with them.
const license = { fileName: 'licenses.md' }

// For `npm run dev`: Chromium cannot sandbox itself as root.
if (process.getuid?.() === 0) process.env.NO_SANDBOX = '1'

export default defineConfig({
  main: {
    define: { builtFingerprint: JSON.stringify(fingerprintOf('.')) },
    plugins: [reportViewer],
    build: { target: 'node22', license, rolldownOptions: { input: entries } },
  },
  // A sandboxed preload must be one CommonJS file.
  preload: {
    build: { rolldownOptions: { output: { format: 'cjs', entryFileNames: '[name].cjs' } } },
  },
  renderer: { plugins: [react()], build: { target: 'chrome146', minify: true, license, chunkSizeWarningLimit: 1500 } },
})
