import type { ComparisonVerdict } from '../../core/compare/interval.ts'
import type { Comparison } from '../../core/compare/model.ts'
import { CircleHelp, Equal, TrendingDown, TrendingUp, type LucideIcon } from 'lucide-react'
import { useTitleWithId } from '../library/listing.ts'

const marks: Record<ComparisonVerdict, readonly [LucideIcon, string]> = {
  faster: [TrendingDown, 'tone-good'],
  slower: [TrendingUp, 'tone-error'],
  'no-change': [Equal, 'tone-note'],
  inconclusive: [CircleHelp, 'tone-warning'],
}

export function Sentence({
  comparison: { verdict, sentence, second },
  named,
}: {
  comparison: Comparison
  named: boolean
}) {
  const titleOf = useTitleWithId()
  const [Icon, tone] = marks[verdict]
  return (
    <p className={`compare-sentence ${tone}`} data-verdict={verdict}>
      <Icon size={18} />
      <span>
        {named && <span className="muted">{titleOf(second)}: </span>}
        {sentence.split('`').map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part))}
      </span>
    </p>
  )
}
