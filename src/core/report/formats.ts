const picture = 'It holds the verdict and the timeline, for a paper or a slide.'
const lossy = 'Imported again, it shows no races and fewer causes of lost time. To keep those, choose .qscope.'

/** These can also hold a comparison or a prediction. `help` is for the Export dialog. */
export const reportFormats = [
  {
    extension: 'html',
    label: 'Web page',
    help: 'The whole report in one page that works offline, with a timeline that zooms.',
  },
  { extension: 'pdf', label: 'PDF report', help: 'The whole report on A4 pages.' },
  { extension: 'svg', label: 'SVG picture', help: picture },
  { extension: 'png', label: 'PNG picture', help: picture },
  { extension: 'md', label: 'Markdown', help: 'The whole report as text, for a pull request.' },
] as const

/** What `export` writes, chosen by extension. */
export const exportFormats = [
  ...reportFormats,
  {
    extension: 'csv',
    label: 'CSV of the commands',
    help: `One row for each command. ${lossy}`,
  },
  {
    extension: 'parquet',
    label: 'Parquet of the commands',
    help: 'One row for each command, for DuckDB or Spark. Queuescope cannot import it.',
  },
  { extension: 'json', label: 'Chrome trace', help: `For Perfetto and other trace viewers. ${lossy}` },
  {
    extension: 'qscope',
    label: 'Queuescope run',
    help: 'It holds the whole run with every repetition, including the command line, the output and source lines.',
  },
] as const

export type ExportFormat = (typeof exportFormats)[number]['extension']
export type ReportFormat = (typeof reportFormats)[number]['extension']

/** For file dialogs. Import itself goes by a file's content. */
export const importExtensions = ['qscope', 'csv', 'tsv', 'json', 'gz']
