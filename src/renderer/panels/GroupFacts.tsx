import type { Group } from '../../core/queries/statistics-model.ts'
import { limitColumns } from '../../core/queries/statistics-table.ts'
import { noValue } from '../../core/queries/text-table.ts'
import { largestInWords } from '../../core/queries/usage-tables.ts'
import { plain } from '../../core/text.ts'
import { formatBytes, plural } from '../../core/units.ts'
import { useQuery } from '../bridge/queries.ts'
import { FactList } from '../controls/FactList.tsx'
import { useView } from '../state/view.ts'
import { formatMoment } from './words.ts'
import './group-facts.css'

// What the statistics panel shows beside its table, apart from plots.

export function KernelLimits({ kernel }: { kernel: Group }) {
  const told = limitColumns.filter(({ text }) => text(kernel) !== noValue)
  return (
    <p className="muted kernel-limits" title="What the driver tells of this kernel">
      {told.map(({ title, text }) => `${title} ${text(kernel)}`.replaceAll(' ', '\u00a0')).join(' · ')}
    </p>
  )
}

export function BuildFacts({ build: { name, site, options, kernels, error, log } }: { build: Group }) {
  const facts = [
    ['Call', site ? `${name} (${site})` : name],
    ['Options', options === '' ? 'none' : (options ?? 'not recorded')],
    ['Kernels', kernels?.join(', ')],
  ] as const
  return (
    <section className="statistics-plot group-facts" aria-label="Build">
      {error && <p className="error-text">{error}</p>}
      {log && <pre aria-label="Build log">{plain(log)}</pre>}
      <FactList facts={facts} />
    </section>
  )
}

const bytes = (value: number | null) => (value ? formatBytes(value) : null)

export function MemoryFacts() {
  const trace = useView((view) => view.trace)
  const { data = [] } = useQuery('commands.memory', trace && { trace })
  return (
    <section className="statistics-plot group-facts" aria-label="Memory by device">
      {data.map((memory) => (
        <FactList
          key={memory.device}
          facts={[
            ['Device', `${memory.label}, over the whole run`],
            ['Peak', memory.peakNs !== null && `${bytes(memory.peakBytes)}, at ${formatMoment(memory.peakNs)}`],
            ['Allocated', `${formatBytes(memory.allocatedBytes)} in ${plural(memory.allocations, 'allocation')}`],
            [
              'Not released',
              Boolean(memory.unreleasedCount) &&
                `${bytes(memory.unreleasedBytes)} in ${plural(memory.unreleasedCount!, 'allocation')}`,
            ],
            ['Copied in', Boolean(memory.uploadedBytes) && `${bytes(memory.uploadedBytes)} by CL_MEM_COPY_HOST_PTR`],
            ['Largest', largestInWords(memory).map((words) => <div key={words}>{words}</div>)],
          ]}
        />
      ))}
    </section>
  )
}
