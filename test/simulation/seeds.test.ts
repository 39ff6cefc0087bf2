import { it } from 'vitest'
import { simulate } from './simulate.ts'

// `simulate` checks the guarantees after each move, and throws with the seed and a trace.

it.each([1, 251, 501, 751])(
  '250 seeds from %i keep every guarantee',
  async (from) => {
    for (let seed = from; seed < from + 250; seed++) await simulate(seed)
  },
  180_000,
)

// Each of these fails once its rule is taken out of lib/engine. A change to the simulation's
// moves gives seeds new meanings: take each rule out again then, and note the seed that objects.
it.each([
  ['1: the record is read before the target', 13],
  ['2: the hold is swapped against the record as first read', 3],
  ['3: a hint marks a held record dirty', 124],
  ['3: a redelivery always runs', 110],
  ['3: a redelivery is sent again for the end of a hold', 79],
  ['4: only the current timer runs', 10],
  ['5: a settled run that wrote is confirmed', 23],
  ['6: a create in doubt keeps the hold', 25],
  ['6: a hold outlasts the time limit by the grace', 495],
  ['7: the sweep leaves a held record alone', 16],
])('rule %s (seed %i)', (_rule, seed) => simulate(seed))

it.each([10_764, 60_272])(
  'the sweep makes up for a redelivery that a thawed worker deleted (seed %i)',
  (seed) => simulate(seed),
)
