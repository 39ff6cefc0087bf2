import { appendFileSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import { type Trigger, triggerOf } from '../../lib/engine/admission.ts'
import type { Effect, Intercept } from '../../lib/engine/engine.ts'
import { stepMessage } from '../../lib/engine/message.ts'
import { isSettled } from '../../lib/engine/outcome.ts'
import { NetworkError } from '../../lib/http/errors.ts'
import type { ObjectRef } from '../../lib/kube/kinds.ts'
import type { Harness } from './harness.ts'

/** A world that is ready for one life of a step to begin. */
export interface Stage {
  pawl: Harness
  target: ObjectRef
  /** Plays the other controllers, before each run. */
  tick?(): Promise<unknown>
  /**
   * What the cluster and the cloud hold, less what differs between two clean runs (ids, times, the
   * namespace's name). It MUST show a duplicate, a leak and a finalizer.
   */
  state(): Promise<unknown>
  /** Marked secrets, to be searched for afterwards. */
  secrets?: readonly string[]
  stop?(): Promise<unknown>
}

/** Each life (`create`, `change`, `delete`) sets a fresh stage every time that it is called. */
export type Lives = Record<string, () => Promise<Stage>>

const FAULTS = ['killed before', 'killed after', 'reply lost to'] as const
const MAX_RUNS = 120

interface Plan {
  fault: (typeof FAULTS)[number]
  at: number
}

/** Fails each effect of a clean run in each way, and expects the clean run's end state every time. */
export function crashMatrix(stepName: string, lives: Lives): void {
  describe(`${stepName} survives a crash anywhere`, () => {
    it.each(Object.keys(lives))('%s', async (life) => {
      const clean = await play(lives[life])
      expect(clean.effects.map(({ kind }) => kind)).toContain('write')
      for (const [at, effect] of clean.effects.entries()) {
        for (const fault of FAULTS) {
          const label = `${fault} #${at}, ${effect.kind}: ${effect.what}`
          const crashed = await play(lives[life], { fault, at }).catch((cause) => {
            throw new Error(`${label}: ${cause.message}`, { cause })
          })
          expect(crashed.effects.length, `${label} was never reached`).toBeGreaterThan(at)
          expect(crashed.end, label).toEqual(clean.end)
        }
      }
      const count = { step: stepName, life, crashPoints: clean.effects.length * FAULTS.length }
      if (process.env.PAWL_CRASH_REPORT)
        appendFileSync(process.env.PAWL_CRASH_REPORT, `${JSON.stringify(count)}\n`)
    })
  })
}

/** Delivers one hint, then whatever follows from it, as SQS would. No sweep helps. */
async function play(setStage: () => Promise<Stage>, plan?: Plan) {
  const stage = await setStage()
  const { pawl, target } = stage
  const effects: Effect[] = []
  const pending: { due: number; trigger: Trigger }[] = [
    { due: pawl.clock.now(), trigger: { kind: 'hint' } },
  ]
  try {
    for (let runs = 0; pending.length > 0; runs++) {
      if (runs === MAX_RUNS)
        throw new Error(`It never settles: ${(await pawl.record(target))?.status.message}`)
      const [{ due, trigger }] = pending.sort((a, b) => a.due - b.due).splice(0, 1)
      pawl.clock.advance(Math.max(due - pawl.clock.now(), 0) / 1000)
      await stage.tick?.()

      const process = { isDead: false }
      const alreadySent = pawl.sent.length
      const finished = await pawl
        .run(target, trigger, injector(effects, process, plan))
        .catch(() => undefined)
      for (const { body, delaySeconds } of pawl.sent.slice(alreadySent)) {
        pending.push({
          due: pawl.clock.now() + delaySeconds * 1000,
          trigger: triggerOf(stepMessage.parse(body), 1),
        })
      }
      if (process.isDead || !finished) {
        pending.push({ due: pawl.clock.now() + 5000, trigger: { kind: 'redelivery', retry: 0 } })
      }
    }
    const { phase, reason, hold } = (await pawl.record(target))?.status ?? {}
    expect(isSettled(phase), `The chain ended at ${phase}/${reason}`).toBe(true)
    await pawl.expectNoLeak(target, stage.secrets ?? [])
    return { effects, end: { phase, reason, hold, state: await stage.state() } }
  } finally {
    await stage.stop?.()
  }
}

/** Once killed, a process has no further effect, whatever its code goes on to try. */
function injector(effects: Effect[], process: { isDead: boolean }, plan?: Plan): Intercept {
  return async (effect, perform) => {
    if (process.isDead) throw new Error('killed')
    const fault = effects.push(effect) - 1 === plan?.at ? plan.fault : undefined
    if (!fault) return perform()
    if (fault !== 'killed before') await perform().catch(() => undefined)
    if (fault === 'reply lost to') throw new NetworkError('The reply was lost.', { sent: true })
    process.isDead = true
    throw new Error('killed')
  }
}
