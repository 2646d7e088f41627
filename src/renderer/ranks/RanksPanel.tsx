import { useState } from 'react'
import type { RankActivity } from '../../core/analysis/ranks/activity.ts'
import { slowestFirst } from '../../core/queries/rank-table.ts'
import { plural } from '../../core/units.ts'
import { useQuery } from '../bridge/queries.ts'
import { Empty, Loaded } from '../controls/Empty.tsx'
import { Tabs } from '../controls/Tabs.tsx'
import { useFindings } from '../findings/useFindings.ts'
import { scopeWords } from '../panels/words.ts'
import { useActiveScope, useView } from '../state/view.ts'
import { useSummary } from '../verdict/useSummary.ts'
import { RankMap, RankMapLegend } from './RankMap.tsx'
import './ranks.css'

const orders = [
  { id: 'rank', title: 'By rank' },
  { id: 'slowest', title: 'Slowest first' },
] as const

export function RanksPanel() {
  const trace = useView((view) => view.trace)
  const scope = useActiveScope()
  const ofScope = useSummary(({ data }) => data)
  const job = useFindings().data ?? ofScope
  const [order, setOrder] = useState<(typeof orders)[number]['id']>('rank')
  const answer = useQuery('verdict.rankActivity', trace && { trace, scope }, { keep: true })
  const slowest = job?.balance && !job.balance.even ? job.slowestRank! : null

  function ordered(activity: RankActivity): RankActivity {
    if (order === 'rank' || !job?.ranks) return activity
    const rows = new Map(activity.rows.map((row) => [row.rank, row]))
    const ranks = slowestFirst({ ranks: job.ranks, slowestRank: job.slowestRank ?? null })
    return { ...activity, rows: ranks.flatMap(({ rank }) => rows.get(rank) ?? []) }
  }

  return (
    <div className="ranks" aria-busy={answer.loading}>
      <header className="toolbar">
        <Tabs label="Order of ranks" tabs={orders} selected={order} onSelect={setOrder} />
        <span className="muted clip">
          {answer.data &&
            `${plural(answer.data.rows.length, 'rank')} in ${scopeWords(scope)}. Click one to see it in the timeline.`}
        </span>
        <span className="spacer" />
        {answer.data && <RankMapLegend activity={answer.data} />}
      </header>
      <Loaded answer={answer}>
        {(activity) =>
          activity.rows.length > 0 ? (
            <RankMap activity={ordered(activity)} slowest={slowest} />
          ) : (
            <Empty title={`No timed work in ${scopeWords(scope)}`} />
          )
        }
      </Loaded>
    </div>
  )
}
