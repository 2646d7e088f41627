import type { Excerpt } from '../../core/queries/source-excerpt.ts'

export function Source({ excerpt: { file, firstLine, markedLine, lines } }: { excerpt: Excerpt }) {
  return (
    <section aria-label={`Source in ${file}`}>
      <h3>
        {file}:{markedLine}
      </h3>
      <pre className="block excerpt">
        {lines.map((line, index) => (
          <div key={index} data-line={firstLine + index} aria-current={firstLine + index === markedLine}>
            {line}
          </div>
        ))}
      </pre>
    </section>
  )
}
