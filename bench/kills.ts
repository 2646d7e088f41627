// Kills the command line again and again, and checks the library after each kill. Half of the kills come just before a
// step that changes something on disk, and half at any moment.
// Usage: node bench/kills.ts [KILLS] [SEED] [SCENE...]
import { randomInt, randomLcg } from 'd3'
import { scenes } from '../test/kills/scenes.ts'
import { stage } from '../test/kills/stage.ts'
import { scratchFolder } from './support/scratch.ts'

const [kills = '1000', seed = '1', ...chosen] = process.argv.slice(2)
const random = randomLcg(Number(seed))
const below = (limit: number) => randomInt.source(random)(limit)()

const stages = []
for (const [name, scene] of Object.entries(scenes)) {
  if (chosen.length === 0 || chosen.includes(name)) stages.push({ name, ...(await stage(scene, scratchFolder())) })
}

const counts = new Map<string, number>()
let faults = 0
for (let kill = 0; kill < Number(kills);) {
  const { name, play, steps, whole } = stages[kill % stages.length]
  const { step, count } = steps[below(steps.length)]
  const point = random() < 0.5 ? { step, time: 1 + below(count) } : { afterMs: 1 + below(whole.ms) }
  const { killed, outcome } = await play(point).catch((error) => {
    console.error(`${name}, ${JSON.stringify(point)}: ${error.stack}`)
    faults++
    return { killed: true, outcome: 'a fault' }
  })
  // A command that ended before its kill does not count.
  if (!killed) continue
  counts.set(`${name}: ${outcome}`, (counts.get(`${name}: ${outcome}`) ?? 0) + 1)
  if (++kill % 50 === 0) console.error(`${kill} kills, ${faults} faults`)
}

for (const outcome of [...counts.keys()].sort()) console.log(`${String(counts.get(outcome)).padStart(5)}  ${outcome}`)
console.log(`${kills} kills, ${faults} faults`)
process.exitCode = Number(faults > 0)
