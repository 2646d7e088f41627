// What Queuescope is killed in. A scene fills a library and a folder, and gives the command's arguments and `outcomeOf`,
// which checks what a kill has left and names it.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { shapedTrace } from '../../bench/support/shapes.ts'
import { exportRun } from '../../src/main/library/formats/export.ts'
import { Library } from '../../src/main/library/store/library.ts'
import { entryPath } from '../../src/main/paths.ts'
import { captureTools } from '../../src/main/record/capture/build.ts'
import { storedTuning } from '../../src/main/record/tune/stored.ts'
import { jobFolder } from '../cluster/support.ts'
import { addTraces, digestOf, unpackVersion1Captures } from '../store/support.ts'

/** A workload of many tiny commands that needs no kernel. With 13 commands, its result is wrong. */
export const floodSource = `export const params = { commands: 6000 }
export default async (cl, { commands }) => {
  const queue = cl.queue('main')
  const buffer = cl.buffer('x', Float32Array, 16)
  const host = new Float32Array(16)
  for (let i = 1; i <= commands; i++) {
    queue.write(buffer, host)
    if (i % 500 === 0) await queue.finish()
  }
  cl.check('lucky', commands !== 13, { mayFail: true })
}
`

export async function largeCsv(folder, commands) {
  const library = Library.open(join(folder, 'large.db'))
  const path = join(folder, 'large.csv')
  await exportRun(library, addTraces(library, 'large', shapedTrace('dense', commands)), path)
  library.close()
  return path
}

function store(db, name, trace) {
  const library = Library.open(db)
  addTraces(library, name, trace)
  library.close()
}

/** Gives the scene's library an earlier run, which no kill may touch and which `outcomeOf` does not get. */
export const withEarlierRun = (scene) => async (place) => {
  const earlier = shapedTrace('bursty', 200)
  store(place.db, 'earlier', earlier)
  writeFileSync(join(place.folder, 'flood.mjs'), floodSource)
  const { outcomeOf, ...rest } = await scene(place)
  return {
    ...rest,
    outcomeOf([first, ...runs], library) {
      assert.deepEqual(first.digests, [digestOf(earlier)])
      return runs.length === 0 ? 'nothing' : outcomeOf(runs, library)
    },
  }
}

function wholeRun(commands) {
  return (runs) => {
    assert.deepEqual(
      runs.map(({ commandCount }) => commandCount),
      [commands],
    )
    return 'the whole run'
  }
}

const importing = async ({ folder }) => ({ args: ['import', await largeCsv(folder, 3000)], outcomeOf: wholeRun(3000) })

function importingJob({ folder }) {
  mkdirSync(join(folder, 'job'))
  jobFolder(Array(4).fill({ steps: 100 }), { folder: join(folder, 'job') })
  return { args: ['import', 'job'], outcomeOf: wholeRun(4 * 100 * 3) }
}

function deleting({ db }) {
  store(db, 'doomed', shapedTrace('dense', 3000))
  return { args: ['delete', 'doomed'], outcomeOf: wholeRun(3000) }
}

const recording = () => ({
  args: ['run', 'flood.mjs', '--repeat', '2', '--param', 'commands=2000'],
  outcomeOf([{ status, repetitions }]) {
    const whole = repetitions.filter(({ complete }) => complete)
    for (const { commandCount } of whole) assert.equal(commandCount, 2000)
    if (status === 'complete') assert.equal(whole.length, 2)
    return `${status} with ${whole.length} of 2 repetitions`
  },
})

const tuning = () => ({
  args: ['tune', 'flood.mjs', '--repeat', '2', '--param', 'commands=13,500', '--timeout', '600'],
  outcomeOf(runs, library) {
    const { status, settings } = storedTuning(library, runs[0].origin.tuning.id)
    const [wrong, right] = settings.map((setting) => setting.status)
    // The kill is no fault of a setting's, and must not let the wrong one win.
    assert.match(`${wrong} ${right}`, /^(wrong|unfinished) (ok|unfinished)$/)
    return `${status}: ${wrong}, ${right}`
  },
})

/** The library of version 1 also holds a recording that the command has to recover. */
function upgrading({ db }) {
  unpackVersion1Captures(db)
  let digests
  return {
    args: ['list'],
    outcomeOf(runs) {
      // As they are when nothing is killed, which is played first.
      assert.deepEqual(runs[0].digests, (digests ??= runs[0].digests))
      assert.deepEqual(
        runs.map(({ status }) => status),
        ['complete', 'interrupted'],
      )
      assert.equal(runs[1].commandCount, 8)
      return 'both runs'
    },
  }
}

/** The program fills five times before a pause, in it and after it. Any of the three command lines may be killed. */
async function pausing({ folder }) {
  const source = join(import.meta.dirname, '../capture/programs/fills.c')
  execFileSync('cc', [source, '-o', join(folder, 'fills'), '-l:libOpenCL.so.1'])
  await captureTools()
  const script = './fills; "$0" "$1" pause last; ./fills; "$0" "$1" resume last; ./fills'
  const outcomes = {
    'interrupted 0': 'not started',
    'complete 15': 'never paused',
    'complete 5': 'never resumed',
    'complete 10': 'paused',
  }
  return {
    args: ['capture', '--', 'sh', '-c', script, process.execPath, entryPath('cli')],
    outcomeOf([{ status, commandCount }]) {
      // Once its only repetition is stored, nothing tells that the run was about to end well.
      const found = `${status === 'interrupted' && commandCount === 10 ? 'complete' : status} ${commandCount}`
      return outcomes[found] ?? assert.fail(found)
    },
  }
}

export const scenes = {
  recording: withEarlierRun(recording),
  importing: withEarlierRun(importing),
  'importing a job': withEarlierRun(importingJob),
  deleting: withEarlierRun(deleting),
  tuning: withEarlierRun(tuning),
  pausing: withEarlierRun(pausing),
  upgrading,
}
