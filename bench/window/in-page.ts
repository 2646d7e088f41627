// What runs inside the window, on its own clock, so that Playwright's round trips are in no figure.
import type { Page } from 'playwright-core'

/**
 * From the last click or key that `act` makes to the paint after `done` first holds. `done` runs in the page, and gets
 * what `before` gave there. `blockedMs` is the longest time between two frames meanwhile.
 */
export async function timeUntil(
  page: Page,
  act: () => Promise<unknown>,
  done: Function,
  before: Function = () => null,
) {
  const watch = (isDone, earlier) => {
    let start = performance.now()
    let [last, blockedMs] = [0, 0]
    const watching = new AbortController()
    const restart = (event) => ([start, last] = [event.timeStamp, performance.now()])
    for (const type of ['pointerup', 'keydown'])
      addEventListener(type, restart, { capture: true, signal: watching.signal })
    globalThis.timing = new Promise((resolve) => {
      const check = () => {
        if (last > 0) blockedMs = Math.max(blockedMs, performance.now() - last)
        if (last > 0) last = performance.now()
        if (!isDone(earlier)) return requestAnimationFrame(() => setTimeout(check))
        watching.abort()
        resolve({ ms: Math.round(performance.now() - start), blockedMs: Math.round(blockedMs), at: Date.now() })
      }
      check()
    })
  }
  await page.evaluate(`(${watch})(${done}, (${before})())`)
  await act()
  return page.evaluate<{ ms: number; blockedMs: number; at: number }>(() => globalThis.timing)
}

export function showsTimeline() {
  const element = document.querySelector('[aria-label=Timeline][role=application]')
  return element?.ariaBusy === 'false' && element.chart.source !== null
}

export function showsVerdict() {
  const verdict = document.querySelector('[aria-label=Verdict]')
  return verdict?.ariaBusy === 'false' && verdict.querySelector('.headline strong') !== null
}

/** Zooms from the whole run to nanoseconds and back by wheel events, one a frame, and pans at every tenfold scale. */
export async function panAndZoom({ chart }) {
  const canvas = chart.element.querySelector('[data-part=lanes]')
  const { x, y, width } = canvas.getBoundingClientRect()
  const lengthNs = () => chart.viewport.view.endNs - chart.viewport.view.startNs
  const channel = new MessageChannel()
  const frames = []
  let last = await new Promise(requestAnimationFrame)
  // A message that is posted in a frame arrives once that frame has been painted and handed to the compositor.
  async function turn(wheel) {
    canvas.dispatchEvent(
      new WheelEvent('wheel', { clientX: x + width * 0.57, clientY: y + 60, cancelable: true, ...wheel }),
    )
    const begun = await new Promise(requestAnimationFrame)
    await new Promise((painted) => ((channel.port1.onmessage = painted), channel.port2.postMessage(0)))
    frames.push({ workMs: performance.now() - begun, intervalMs: begun - last })
    last = begun
  }
  const wholeNs = lengthNs()
  while (lengthNs() > 100) {
    for (const goal = lengthNs() / 10; lengthNs() > goal;) await turn({ deltaY: -12, ctrlKey: true })
    for (let step = 0; step < 25; step++) await turn({ deltaX: 40 })
  }
  while (lengthNs() < wholeNs * 0.99) await turn({ deltaY: 40, ctrlKey: true })
  return frames
}

/** Jumps to views of every scale all over the run. For each, the time until its own data is painted. */
export async function jumpAbout({ chart }) {
  const { viewport, element } = chart
  const { endNs } = viewport.whole
  const times = []
  for (let jump = 1; jump <= 100; jump++) {
    const lengthNs = 1000 * (endNs / 1000) ** ((jump * 0.618034) % 1)
    const startNs = (endNs - lengthNs) * ((jump * 0.414214) % 1)
    const start = performance.now()
    viewport.show({ startNs, endNs: startNs + lengthNs })
    do await new Promise((next) => requestAnimationFrame(() => setTimeout(next)))
    while (element.ariaBusy !== 'false')
    times.push(performance.now() - start)
  }
  return times
}
