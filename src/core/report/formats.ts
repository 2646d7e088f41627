/** What `export` writes, chosen by extension. `comparison` marks those that can hold a comparison too. */
export const exportFormats = [
  { extension: 'html', label: 'Web page', comparison: true },
  { extension: 'pdf', label: 'PDF report', comparison: true },
  { extension: 'svg', label: 'SVG picture', comparison: true },
  { extension: 'png', label: 'PNG picture', comparison: true },
  { extension: 'md', label: 'Markdown', comparison: true },
  { extension: 'csv', label: 'CSV of the commands', comparison: false },
  { extension: 'parquet', label: 'Parquet of the commands', comparison: false },
  { extension: 'json', label: 'Chrome trace', comparison: false },
  { extension: 'qscope', label: 'Queuescope run', comparison: false },
] as const

export type ExportFormat = (typeof exportFormats)[number]['extension']
export type ReportFormat = Extract<(typeof exportFormats)[number], { comparison: true }>['extension']

/** For file dialogs. Import itself goes by a file's content. */
export const importExtensions = ['qscope', 'csv', 'tsv', 'json', 'gz']
