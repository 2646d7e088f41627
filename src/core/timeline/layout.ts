import type { Lane, LaneGroup, TimelineInfo, Track } from './model.ts'

export const axisHeight = 24
export const groupHeight = 22
export const lanePadding = 2

export const gutterWidth = (chartWidth: number): number => (chartWidth < 760 ? 128 : 168)

/** What the user has done to the lanes, by key. */
export interface Arrangement {
  /** Groups and lanes whose default, open or collapsed, is reversed. */
  readonly toggled: ReadonlySet<string>
  readonly pinned: ReadonlySet<string>
  /** Devices show only their overlap strips, so that several charts fit on a screen. */
  readonly compact?: boolean
  /** Pixels added to each full-size row; see `spareFor`. */
  readonly spare?: number
}

export const defaultArrangement: Arrangement = { toggled: new Set(), pinned: new Set() }

interface Placed {
  readonly key: string
  /** From the top of its list, pinned or scrolling. */
  readonly y: number
  readonly height: number
  readonly group: LaneGroup
  readonly collapsed: boolean
}

export interface GroupBand extends Placed {
  readonly lane?: undefined
}

export interface LaneBand extends Placed {
  readonly lane: Lane
  readonly pinned: boolean
  /** The overlap strip of a collapsed device, which takes the place of the device's heading. */
  readonly heads: boolean
  readonly tracks: readonly Track[]
  readonly rowHeight: number
}

export type Band = GroupBand | LaneBand

export interface Layout {
  readonly pinned: readonly Band[]
  readonly scrolling: readonly Band[]
  readonly pinnedHeight: number
  readonly scrollingHeight: number
}

function rowHeightOf(lane: Lane, rows: number, crowded: boolean): number {
  if (lane.type === 'overlap') return crowded ? 16 : 20
  if (rows > 4) return 9
  return rows > 1 || crowded || lane.type === 'regions' ? 16 : 20
}

export function layOut({ groups }: TimelineInfo, { toggled, pinned, compact = false, spare = 0 }: Arrangement): Layout {
  const lists = { pinned: [] as Band[], scrolling: [] as Band[] }
  const bottomOf = (bands: Band[]) => (bands.length > 0 ? bands.at(-1)!.y + bands.at(-1)!.height : 0)
  const manyDevices = groups.filter(({ type }) => type === 'device').length > 2
  for (const group of groups) {
    const collapsed = (group.type === 'device' && (manyDevices || compact)) !== toggled.has(group.key)
    const stripHeads = collapsed && group.type === 'device' && !pinned.has(group.lanes[0].key)
    if (!stripHeads)
      lists.scrolling.push({ key: group.key, y: bottomOf(lists.scrolling), height: groupHeight, group, collapsed })
    const crowded = compact || group.lanes.length > 8
    for (const lane of group.lanes) {
      const { key, rows } = lane
      if (collapsed && lane.type !== 'overlap' && !pinned.has(key)) continue
      const folded = rows.length > 1 && rows.length > (crowded ? 2 : 8) !== toggled.has(key)
      const tracks = folded ? [lane.union] : rows
      const least = rowHeightOf(lane, tracks.length, crowded)
      const rowHeight = least < 20 ? least : least + spare
      const list = pinned.has(key) ? lists.pinned : lists.scrolling
      const height = (lane.memory ? 1 : tracks.length) * rowHeight + 2 * lanePadding
      const y = bottomOf(list)
      const heads = stripHeads && lane.type === 'overlap'
      list.push({
        key,
        y,
        height,
        group,
        collapsed: folded || heads,
        lane,
        pinned: pinned.has(key),
        heads,
        tracks,
        rowHeight,
      })
    }
  }
  return { ...lists, pinnedHeight: bottomOf(lists.pinned), scrollingHeight: bottomOf(lists.scrolling) }
}

/** A few lanes on a tall chart get taller rows, up to a point. */
export function spareFor(info: TimelineInfo, height: number): number {
  const fits = (spare: number) => axisHeight + layOut(info, { ...defaultArrangement, spare }).scrollingHeight < height
  return [12, 8, 4].find(fits) ?? 0
}

/** The bands on a chart of this height, with `y` from the top of the axis. Later ones are drawn over earlier ones. */
export function visibleBands(layout: Layout, scrollY: number, height: number): Band[] {
  const top = axisHeight + layout.pinnedHeight
  const moved = (bands: readonly Band[], by: number) => bands.map((band) => ({ ...band, y: band.y + by }))
  const inView = layout.scrolling.filter(({ y, height: own }) => y + own > scrollY && top + y - scrollY < height)
  return [...moved(inView, top - scrollY), ...moved(layout.pinned, axisHeight)]
}

export const tracksOf = (bands: readonly Band[]): Track[] => bands.flatMap((band) => (band.lane ? band.tracks : []))
