import type { Group } from '../../core/queries/statistics-model.ts'
import { largestInWords } from '../../core/queries/usage-tables.ts'
import { plain } from '../../core/text.ts'
import { formatBytes, formatCount, formatNs } from '../../core/units.ts'
import { useQuery } from '../bridge/queries.ts'
import { FactList } from '../controls/FactList.tsx'
import { useView } from '../state/view.ts'
import './group-facts.css'

// What the statistics panel shows beside a table whose rows have no durations worth plotting.

export function BuildFacts({ build: { name, site, options, kernels, error, log } }: { build: Group }) {
  const facts = [
    ['Call', site ? `${name} (${site})` : name],
    ['Failed', error && <span className="error-text">{error}</span>],
    ['Options', options === '' ? 'none' : (options ?? 'not recorded')],
    ['Kernels', kernels?.join(', ')],
  ] as const
  return (
    <section className="statistics-plot group-facts" aria-label="Build">
      <FactList facts={facts} />
      {log && <pre aria-label="Build log">{plain(log)}</pre>}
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
            ['Whole run', memory.label],
            ['Peak', memory.peakNs !== null && `${bytes(memory.peakBytes)}, at ${formatNs(memory.peakNs)}`],
            ['Allocated', `${formatBytes(memory.allocatedBytes)} in ${formatCount(memory.allocations)}`],
            [
              'Not released',
              Boolean(memory.unreleasedCount) &&
                `${bytes(memory.unreleasedBytes)} in ${formatCount(memory.unreleasedCount!)}`,
            ],
            ['Copied in', Boolean(memory.uploadedBytes) && `${bytes(memory.uploadedBytes)} by CL_MEM_COPY_HOST_PTR`],
            ['Largest', largestInWords(memory).map((words) => <div key={words}>{words}</div>)],
          ]}
        />
      ))}
    </section>
  )
}
