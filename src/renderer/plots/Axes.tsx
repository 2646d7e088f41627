import type { ReactNode } from 'react'
import type { Size } from './Figure.tsx'
import { rulerOf, type Axis, type Ruler } from './scales.ts'

const characterWidth = 6.4
const titleHeight = 16

/** The pixels inside the axes. */
export interface Area {
  readonly left: number
  readonly right: number
  readonly top: number
  readonly bottom: number
}

export const shortened = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most - 1)}…` : text

/** Leaves room for these labels on the left, for labels below, and for the titles. */
export function areaOf(size: Size, labels: readonly string[], xTitle?: string, yTitle?: string): Area {
  const widest = Math.max(1, ...labels.map((label) => label.length)) * characterWidth
  return {
    left: widest + 10 + (yTitle ? titleHeight : 0),
    right: size.width - 18,
    top: 6,
    bottom: size.height - 20 - (xTitle ? titleHeight : 0),
  }
}

export function Titles({ area, x, y }: { area: Area; x?: string; y?: string }) {
  return (
    <g className="plot-titles">
      <text x={(area.left + area.right) / 2} y={area.bottom + 32}>
        {x}
      </text>
      <text transform={`translate(10 ${(area.top + area.bottom) / 2}) rotate(-90)`}>{y}</text>
    </g>
  )
}

export function BottomAxis({ area, ruler: { scale, ticks } }: { area: Area; ruler: Ruler }) {
  return (
    <g className="plot-axis">
      {ticks.map(({ value, label }) => (
        <g key={value} transform={`translate(${scale(value)} 0)`}>
          <line y1={area.top} y2={area.bottom + 3} />
          <text y={area.bottom + 15} textAnchor="middle">
            {label}
          </text>
        </g>
      ))}
      <line className="plot-base" x1={area.left} x2={area.right} y1={area.bottom} y2={area.bottom} />
    </g>
  )
}

export function LeftLabel({ area, y, children }: { area: Area; y: number; children: string }) {
  return (
    <text x={area.left - 6} y={y} dy="0.32em" textAnchor="end">
      {children}
    </text>
  )
}

interface AxesProps {
  readonly size: Size
  readonly x: Axis
  readonly y: Axis
  /** What the axes must hold. */
  readonly xs: readonly number[]
  readonly ys: readonly number[]
  children(x: Ruler['scale'], y: Ruler['scale'], area: Area): ReactNode
}

/** Two numeric axes with a grid, and marks drawn on their scales. */
export function Axes({ size, x, y, xs, ys, children }: AxesProps) {
  const { top, bottom } = areaOf(size, [], x.title)
  const vertical = rulerOf(y, ys, [bottom, top], 36)
  const area = areaOf(
    size,
    vertical.ticks.map((tick) => tick.label),
    x.title,
    y.title,
  )
  const horizontal = rulerOf(x, xs, [area.left, area.right], 72)
  return (
    <>
      <g className="plot-axis">
        {vertical.ticks.map(({ value, label }) => (
          <g key={value} transform={`translate(0 ${vertical.scale(value)})`}>
            <line x1={area.left} x2={area.right} />
            <LeftLabel area={area} y={0}>
              {label}
            </LeftLabel>
          </g>
        ))}
      </g>
      <BottomAxis area={area} ruler={horizontal} />
      <Titles area={area} x={x.title} y={y.title} />
      {children(horizontal.scale, vertical.scale, area)}
    </>
  )
}
