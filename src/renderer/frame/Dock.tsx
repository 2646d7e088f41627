import { ChevronDown, ChevronUp } from 'lucide-react'
import { useShallow } from 'zustand/react/shallow'
import { Boundary } from '../controls/Boundary.tsx'
import { IconButton } from '../controls/IconButton.tsx'
import { Splitter } from '../controls/Splitter.tsx'
import { Tabs } from '../controls/Tabs.tsx'
import type { Panel } from '../pages.ts'
import { showPanel, useSettings } from '../state/layout.ts'
import { useView } from '../state/view.ts'
import { useWindowSize } from './useWindowSize.ts'

const minHeight = 100
/** For the header, the verdict and a few lanes. */
const keptAbove = 280

/** The panels under the timeline. */
export function Dock({ panels: all }: { panels: readonly Panel[] }) {
  const panels = useView(useShallow((view) => all.filter(({ suits }) => suits?.(view) ?? true)))
  const { panel: wanted, panelOpen: open, panelHeight } = useSettings()
  const windowHeight = useWindowSize('innerHeight')
  const max = Math.max(minHeight, windowHeight - keptAbove)
  const height = Math.min(panelHeight ?? Math.round(windowHeight * 0.3), max)
  const panel = panels.find(({ id }) => id === wanted) ?? panels[0]
  const resize = (size: number) => useSettings.setState({ panelHeight: size, panelOpen: true })
  return (
    <>
      <Splitter
        label="Panel height"
        pane="bottom"
        size={open ? height : 32}
        min={minHeight}
        max={max}
        onResize={resize}
      />
      <section className="dock" style={open ? { height } : undefined}>
        <header className="toolbar">
          <Tabs
            label="Panels"
            tabs={panels.map(({ id, title, badge: Badge }) => ({
              id,
              title: (
                <>
                  {title}
                  {Badge && <Badge />}
                </>
              ),
            }))}
            selected={open ? panel.id : null}
            onSelect={showPanel}
          />
          <span className="spacer" />
          <IconButton
            icon={open ? ChevronDown : ChevronUp}
            label={open ? 'Hide the panel' : 'Show the panel'}
            onClick={() => useSettings.setState({ panelOpen: !open })}
          />
        </header>
        {open && (
          <div className="fill" role="tabpanel" aria-label={panel.title}>
            <Boundary key={panel.id}>
              <panel.component />
            </Boundary>
          </div>
        )}
      </section>
    </>
  )
}
