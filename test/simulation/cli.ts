import { parseArgs } from 'node:util'
import { simulate } from './simulate.ts'

const { values } = parseArgs({
  options: { seeds: { type: 'string', default: '1000' }, from: { type: 'string', default: '1' } },
})
const [seeds, from] = [Number(values.seeds), Number(values.from)]
if (!Number.isInteger(seeds) || !Number.isInteger(from) || seeds < 1) {
  console.error('Usage: npm run test:sim -- [--seeds N] [--from FIRST_SEED]')
  process.exit(2)
}

try {
  for (let seed = from; seed < from + seeds; seed++) {
    await simulate(seed)
    if ((seed - from + 1) % 10_000 === 0) console.log(`${seed - from + 1} seeds so far`)
  }
  console.log(`${seeds} seeds passed, from seed ${from}.`)
  process.exit(0)
} catch (error) {
  console.error(error.message)
  process.exit(1)
}
