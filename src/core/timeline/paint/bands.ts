import { groupHeight, lanePadding, type Band, type GroupBand, type LaneBand } from '../layout.ts'
import { subjectOf } from '../model.ts'
import { blend } from '../palette.ts'
import type { Font, Point, Surface } from '../surface.ts'
import { paintMemory } from './memory.ts'
import { fitText, rowBox, type Scale, type Scene } from './scene.ts'
import { paintAnnotations, paintShapes, type Row } from './track.ts'
import { labelUnmeasured, paintUnmeasured } from './unmeasured.ts'

/** The pin takes this much of the right end of a lane's name. */
export const pinWidth = 22

const indent = 22
const groupFont = { size: 11.5, bold: true }

/** Keeps a number at the end, which is often all that tells two long names apart. */
function fitName(surface: Surface, name: string, font: Font, width: number): string {
  const number = / #?[\d.]{1,6}$/.exec(name)?.[0] ?? ''
  return (
    fitText(surface, name.slice(0, name.length - number.length), font, width - surface.measure(number, font)) + number
  )
}

/** Whole clauses only, since a figure that is cut would mislead. */
function fitNote(surface: Surface, note: string, font: Font, width: number): string {
  return [note, note.split(', ')[0]].find((text) => surface.measure(text, font) <= width) ?? ''
}

const keptEndLength = 10

/** Devices of one make differ at the end of their names, so a long name is cut in the middle. */
function fitDeviceName(surface: Surface, name: string, font: Font, width: number): string {
  if (surface.measure(name, font) <= width) return name
  const end = name.slice(-keptEndLength).toWellFormed()
  const start = fitText(surface, name.slice(0, -keptEndLength), font, width - surface.measure(end, font))
  return start ? start + end : fitName(surface, name, font, width)
}

function paintChevron(surface: Surface, x: number, y: number, collapsed: boolean, color: string): void {
  const open: Point[] = [
    [-3.5, -1.75],
    [0, 1.75],
    [3.5, -1.75],
  ]
  surface.line(
    open.map(([dx, dy]) => (collapsed ? [x + dy, y + dx] : [x + dx, y + dy])),
    color,
    1.4,
  )
}

function paintPin(surface: Surface, x: number, y: number, color: string): void {
  const head: Point[] = [
    [-3, -5],
    [3, -5],
    [2, -4],
    [2, -1],
    [4, 1.5],
    [-4, 1.5],
    [-2, -1],
    [-2, -4],
  ]
  surface.polygon(
    head.map(([dx, dy]) => [x + dx, y + dy]),
    color,
  )
  surface.line(
    [
      [x, y],
      [x, y + 6],
    ],
    color,
    1.2,
  )
}

function paintGroup(surface: Surface, scene: Scene, band: GroupBand): void {
  const { palette, width } = scene
  const { y, height, group } = band
  const focused = scene.focusedBand === band.key
  surface.rect(0, y, width, height, focused ? blend(palette.accent, palette.band, 0.14) : palette.band)
  surface.rect(0, y, width, 1 / surface.pixelRatio, palette.border)
  if (focused) surface.rect(0, y, 2, height, palette.accent)
  if (!scene.still) paintChevron(surface, 11, y + height / 2, band.collapsed, palette.muted)
  const font = groupFont
  const name = (group.type === 'device' ? fitDeviceName : fitName)(surface, group.name, font, width - indent - 8)
  surface.text(name, indent, y + 15, { ...font, color: palette.text })
  const noteX = indent + surface.measure(name, font) + 8
  const note = fitText(surface, group.note, { size: 11 }, width - noteX)
  if (note) surface.text(note, noteX, y + 15, { size: 11, color: palette.muted })
}

function paintName(surface: Surface, scene: Scene, band: LaneBand, scale: Scale): void {
  const { palette } = scene
  const { lane, y, height } = band
  const focused = scene.focusedBand === band.key
  surface.rect(0, y, scale.left, height, blend(palette.accent, palette.background, focused ? 0.14 : 0))
  surface.rect(scale.left - 1 / surface.pixelRatio, y, 1 / surface.pixelRatio, height, palette.border)
  if (focused) surface.rect(0, y, 2, height, palette.accent)
  const middle = y + (band.tracks.length > 1 ? groupHeight : height) / 2
  if (!scene.still && (lane.rows.length > 1 || band.heads))
    paintChevron(surface, 11, middle, band.collapsed, palette.muted)
  const showsPin = band.pinned || scene.hoveredBand === band.key
  if (showsPin) paintPin(surface, scale.left - pinWidth / 2, middle, band.pinned ? palette.accent : palette.muted)
  const room = scale.left - indent - (showsPin ? pinWidth : 6)
  const font = band.heads ? groupFont : { size: 12 }
  const name = fitName(surface, band.heads ? band.group.name : lane.name, font, room)
  surface.text(name, indent, middle + 4, { ...font, color: palette.text })
  const small = { size: 10.5, color: palette.muted }
  const below = band.tracks.length > 1 && height >= 36
  const taken = below ? 0 : surface.measure(name, font) + 6
  const note =
    band.pinned && band.group.type === 'device'
      ? fitDeviceName(surface, band.group.name, small, room - taken)
      : (lane.type === 'regions' ? fitName : fitNote)(surface, lane.note, small, room - taken)
  if (note) surface.text(note, indent + taken, middle + (below ? 17 : 4), small)
}

function paintLane(surface: Surface, scene: Scene, band: LaneBand, scale: Scale, gridXs: readonly number[]): void {
  const { palette, filtered = false } = scene
  const subject = subjectOf[band.lane.type]
  const rows = band.tracks.flatMap((track, row): Row[] => {
    const data = scene.tracks.get(track)
    return data ? [{ box: rowBox(band, row, scale), scale, data, subject, palette, filtered }] : []
  })
  const area = { x: scale.left, y: band.y, width: scale.width, height: band.height }
  const { unmeasured = [] } = band.lane
  const body = { ...area, y: area.y + lanePadding, height: area.height - 2 * lanePadding }
  const draw = () => {
    surface.rect(area.x, area.y, area.width, area.height, palette.background)
    for (const x of gridXs) surface.rect(x, area.y, 1 / surface.pixelRatio, area.height, palette.grid)
    surface.rect(area.x, area.y, area.width, 1 / surface.pixelRatio, palette.grid)
    const first = rowBox(band, 0, scale)
    if (band.lane.type === 'overlap') surface.rect(first.x, first.y, first.width, first.height, palette.idle)
    paintUnmeasured(surface, unmeasured, body, scale, palette)
    for (const row of rows) paintShapes(surface, row)
  }
  if (surface.batch && rows.some(({ data }) => data.buckets || data.bars.id.length > 300)) surface.batch(area, draw)
  else draw()
  if (band.lane.type === 'overlap') labelUnmeasured(surface, unmeasured, body, scale, palette)
  for (const row of rows) paintAnnotations(surface, row)
  if (band.lane.memory) paintMemory(surface, scene, band, scale)
  paintName(surface, scene, band, scale)
}

export function paintBand(surface: Surface, scene: Scene, band: Band, scale: Scale, gridXs: readonly number[]): void {
  if (band.lane) paintLane(surface, scene, band, scale, gridXs)
  else paintGroup(surface, scene, band)
}
