// A Parquet file from columns of typed arrays. hyparquet-writer encodes the pages and the footer. Its own entry takes a
// JavaScript value for each cell and finds the dictionaries again, which is far slower than handing it these.
import { constants, zstdCompressSync } from 'node:zlib'
import { ByteWriter } from 'hyparquet-writer'
import { writePageHeader } from 'hyparquet-writer/src/datapage.js'
import { writeRleBitPackedHybrid } from 'hyparquet-writer/src/encoding.js'
import { writeMetadata } from 'hyparquet-writer/src/metadata.js'
import { writePlain } from 'hyparquet-writer/src/plain.js'
import { bytesOf } from '../../../../core/columns/table.ts'

export type ColumnType = 'string' | 'int32' | 'int64'
export type Entry = string | number | null

export type Cells =
  /** Row i has `dictionary[indices[i]]`. */
  | { readonly dictionary: readonly Entry[]; readonly indices: Uint8Array | Uint32Array }
  | { readonly constant: Entry }
  /** `values` are those of the rows that have a 1 in `present`, or of all rows. */
  | { readonly values: Int32Array | BigInt64Array | BigUint64Array; readonly present?: Uint8Array }

export interface RowGroup<Name extends string> {
  readonly length: number
  readonly columns: Readonly<Record<Name, Cells>>
}

type Metadata = Parameters<typeof writeMetadata>[1]
type PageHeader = Parameters<typeof writePageHeader>[1]

const magic = Buffer.from('PAR1')
const physicalTypes = { string: 'BYTE_ARRAY', int32: 'INT32', int64: 'INT64' } as const
const compression = { params: { [constants.ZSTD_c_compressionLevel]: 1 }, chunkSize: 1 << 18 }

/** `length` times one small value, in Parquet's run-length encoding. */
function writeRun(out: ByteWriter, length: number, value: number): void {
  out.appendVarInt(2 * length)
  out.appendUint8(value)
}

/** Which rows have a value: all, none, or those with a 1. */
function levelsOf(length: number, present: Uint8Array | boolean): ByteWriter {
  const page = new ByteWriter()
  page.appendUint32(0)
  if (typeof present === 'boolean') writeRun(page, length, Number(present))
  else writeRleBitPackedHybrid(page, present, 1)
  page.view.setUint32(0, page.offset - 4, true)
  return page
}

/** Only the entries that occur, each once, and the rows without the null ones. */
function compacted(dictionary: readonly Entry[], indices: Uint8Array | Uint32Array) {
  const [unseen, isNull] = [-2, -1]
  const places = new Int32Array(dictionary.length).fill(unseen)
  const entries = new Map<Entry, number>()
  const [kept, present] = [new Uint32Array(indices.length), new Uint8Array(indices.length)]
  let count = 0
  for (let row = 0; row < indices.length; row++) {
    let place = places[indices[row]]
    if (place === unseen) {
      const entry = dictionary[indices[row]]
      if (entry !== null && !entries.has(entry)) entries.set(entry, entries.size)
      place = places[indices[row]] = entries.get(entry) ?? isNull
    }
    if (place === isNull) continue
    kept[count++] = place
    present[row] = 1
  }
  return { entries: [...entries.keys()], kept: kept.subarray(0, count), present: count === indices.length || present }
}

function pagesOf(cells: Cells, length: number): { data: ByteWriter; entries?: readonly Entry[] } {
  if ('values' in cells) {
    const data = levelsOf(length, cells.values.length === length || cells.present!)
    data.appendBytes(bytesOf(cells.values))
    return { data }
  }
  if ('constant' in cells) {
    const data = levelsOf(length, cells.constant !== null)
    if (cells.constant === null) return { data }
    data.appendUint8(1)
    writeRun(data, length, 0)
    return { data, entries: [cells.constant] }
  }
  const { entries, kept, present } = compacted(cells.dictionary, cells.indices)
  if (entries.length === 0) return pagesOf({ constant: null }, length)
  const data = levelsOf(length, present)
  const bitWidth = Math.max(32 - Math.clz32(entries.length - 1), 1)
  data.appendUint8(bitWidth)
  writeRleBitPackedHybrid(data, kept, bitWidth)
  return { data, entries }
}

/** Appends one column of a row group to `out`, which begins at `base` in the file. */
function writeChunk(out: ByteWriter, base: number, name: string, type: ColumnType, cells: Cells, length: number) {
  const start = out.offset
  let savedBytes = 0
  const writePage = (page: ByteWriter, header: Omit<PageHeader, `${string}_page_size`>) => {
    const packed = zstdCompressSync(page.getBytes(), compression)
    writePageHeader(out, { ...header, uncompressed_page_size: page.offset, compressed_page_size: packed.length })
    out.appendBytes(packed)
    savedBytes += page.offset - packed.length
  }
  const { data, entries } = pagesOf(cells, length)
  if (entries) {
    const page = new ByteWriter()
    writePlain(
      page,
      type === 'int64' ? entries.map((entry) => BigInt(entry!)) : [...entries],
      physicalTypes[type],
      undefined,
    )
    writePage(page, {
      type: 'DICTIONARY_PAGE',
      dictionary_page_header: { num_values: entries.length, encoding: 'PLAIN' },
    })
  }
  const dataAt = out.offset
  const encoding = entries ? 'RLE_DICTIONARY' : 'PLAIN'
  const levels = { definition_level_encoding: 'RLE', repetition_level_encoding: 'RLE' } as const
  writePage(data, { type: 'DATA_PAGE', data_page_header: { num_values: length, encoding, ...levels } })
  return {
    file_offset: BigInt(base + start),
    meta_data: {
      type: physicalTypes[type],
      encodings: entries ? ['RLE', 'PLAIN', encoding] : ['RLE', encoding],
      path_in_schema: [name],
      codec: 'ZSTD',
      num_values: BigInt(length),
      total_compressed_size: BigInt(out.offset - start),
      total_uncompressed_size: BigInt(out.offset - start + savedBytes),
      data_page_offset: BigInt(base + dataAt),
      dictionary_page_offset: entries && BigInt(base + start),
    },
  } satisfies Metadata['row_groups'][number]['columns'][number]
}

/** Holds one row group at a time. Any column may have nulls. */
export function* writeParquetFile<Name extends string>(
  types: Readonly<Record<Name, ColumnType>>,
  groups: Iterable<RowGroup<Name>>,
  createdBy: string,
): Generator<Uint8Array> {
  const names = Object.keys(types) as Name[]
  const written: Metadata['row_groups'] = []
  let offset = magic.length
  yield magic
  for (const { length, columns } of groups) {
    const out = new ByteWriter(32 * length)
    const chunks = names.map((name) => writeChunk(out, offset, name, types[name], columns[name], length))
    const bytes = chunks.reduce((sum, { meta_data }) => sum + meta_data.total_uncompressed_size, 0n)
    written.push({ columns: chunks, total_byte_size: bytes, num_rows: BigInt(length) })
    offset += out.offset
    yield out.getBytes()
  }
  const fields: Metadata['schema'] = names.map((name) => ({
    name,
    type: physicalTypes[types[name]],
    repetition_type: 'OPTIONAL',
    ...(types[name] === 'string' && { converted_type: 'UTF8' }),
  }))
  const footer = new ByteWriter()
  writeMetadata(footer, {
    version: 1,
    created_by: createdBy,
    schema: [{ name: 'commands', num_children: names.length }, ...fields],
    num_rows: written.reduce((sum, { num_rows }) => sum + num_rows, 0n),
    row_groups: written,
    metadata_length: 0,
  })
  yield footer.getBytes()
  yield magic
}
