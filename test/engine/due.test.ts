import { expect, it } from 'vitest'
import { see } from '../../lib/engine/seen.ts'
import { dueFor } from '../../lib/engine/sweep/due.ts'

const settings = { mode: 'sole', params: {} }
const target = { uid: 'u', generation: 2, annotations: {}, deletionTimestamp: '2026-01-01' }

it.each([
  ['waits for a live timer', { token: 't', due: 1000 }, false],
  ['has a timer that is overdue', { token: 't', due: -60_000 }, true],
  ['has no timer', undefined, true],
])('a deletion that %s', (_what, timer, isEnqueued) => {
  const state = {
    phase: timer ? 'Progressing' : 'Skipped',
    target: see(target, settings),
    requeue: timer,
  }
  for (const round of [0, 1]) {
    const moment = { cluster: 'c', now: 0, graceSeconds: 60, everySeconds: 300, round, rounds: 2 }
    expect(dueFor(target, state, settings, moment) !== undefined).toBe(isEnqueued)
  }
})
