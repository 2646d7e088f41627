// A rule for oxlint: a part of the source imports only parts that stand before it here. So there is no circle of folders.
import { dirname, join, relative, sep } from 'node:path'

/** Folders and files under `src`. A path belongs to the longest entry that it starts with. */
const order = [
  'core', // errors, units, text, limits and caches
  'core/columns',
  'core/trace',
  'core/run',
  'core/workload',
  'core/analysis/figures',
  'core/analysis/device',
  'core/analysis/phases',
  'core/run-reader.ts',
  'core/analysis/graph',
  'core/analysis/segments',
  'core/analysis/usage',
  'core/analysis/races',
  'core/analysis/attribution',
  'core/analysis/rules',
  'core/analysis/ranks',
  'core/analysis/predict',
  'core/analysis', // the headline and the summary
  'core/calibration',
  'core/queries',
  'core/timeline',
  'core/open-run.ts',
  'core/compare',
  'core/tune',
  'core/report',
  'protocol',
  'main', // paths, the version, and what this process inherited
  'main/library/store',
  'main/library', // opening a run, and deriving from it
  'main/library/compare',
  'main/library/formats',
  'main/record', // what all recorders share
  'main/record/workload/api.ts',
  'main/record/opencl',
  'main/record/stream',
  'main/record/ingest',
  'main/record/recording',
  'main/record/workload',
  'main/record/capture',
  'main/record/calibrate',
  'main/record/tune',
  'main/service',
  'main/desktop',
  'main/cli',
  'main/entries',
  'preload',
  'renderer',
]

const source = join(import.meta.dirname, '../src')

function partOf(file) {
  const path = `${relative(source, file).replaceAll(sep, '/')}/`
  return order.filter((part) => path.startsWith(`${part}/`)).sort((a, b) => b.length - a.length)[0]
}

function create(context) {
  const own = partOf(context.filename)
  function check({ source: node }) {
    if (!own || typeof node?.value !== 'string' || !node.value.startsWith('.')) return
    const other = partOf(join(dirname(context.filename), node.value))
    if (order.indexOf(other) > order.indexOf(own)) {
      context.report({ node, message: `${own} may not import ${other}, which follows it in scripts/import-order.js.` })
    }
  }
  return { ImportDeclaration: check, ImportExpression: check, ExportNamedDeclaration: check }
}

export default { meta: { name: 'queuescope' }, rules: { 'import-order': { create } } }
