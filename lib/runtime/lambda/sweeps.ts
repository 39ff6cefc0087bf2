import * as z from 'zod'
import { messageOf } from '../../base/errors.ts'
import type { Envelope } from '../../base/queue.ts'
import { type Delivery, type Group, type Worker, workBatch } from '../../engine/batch.ts'
import type { Fleet } from '../../engine/engine.ts'
import { SWEEP_QUEUE } from '../../engine/limits.ts'
import { MESSAGE_VERSION } from '../../engine/message.ts'
import { sweepEnvelope, sweepMessage } from '../../engine/sweep/message.ts'
import {
  createSweepWorker,
  type SweepReport,
  type SweepTick,
  startSweep,
} from '../../engine/sweep/sweep.ts'
import { expiryOf } from '../config/credential.ts'
import type { Credentials } from '../config/directory.ts'
import { NotPushed } from '../config/ssm/directory.ts'
import { countMetric } from '../metrics/embedded.ts'
import { METRICS } from '../metrics/names.ts'
import type { Runtime } from './runtime.ts'

/** A sweep that is this many periods old is left to the later ones. */
const PATIENCE_PERIODS = 2
const DELAY_SECONDS = { least: 2, most: 30 }

const tickMessage = z.object({
  v: z.literal(MESSAGE_VERSION),
  tick: z.object({ time: z.number(), everySeconds: z.number().positive() }),
})
const queued = z.union([sweepMessage, tickMessage])

export interface Sweeps {
  start(tick: SweepTick): Promise<void>
  worker: Worker<SweepReport>
}

/**
 * The engine's sweeps, put off for some seconds while the configuration cannot be read. A message
 * that failed would instead stay hidden for 12 minutes.
 */
export function patientSweeps(fleet: Fleet & Credentials, { engine, publish }: Runtime): Sweeps {
  const { clock, log, queue, random } = engine
  const sweep = createSweepWorker({ fleet, engine, packsResyncs: true })
  // A zero lets the alarm tell sweeps that fail from a stack that has had nothing to sweep.
  const expectSweeps = (): void => publish((origin) => countMetric(origin, METRICS.swept, 0))

  async function putOff(message: Envelope, tick: SweepTick, error: unknown): Promise<void> {
    const age = (clock.now() - tick.time) / 1000
    const fields = { sweep: message.group, error: messageOf(error) }
    if (age >= tick.everySeconds * PATIENCE_PERIODS) return log.warn('dropped: too late', fields)
    const { least, most } = DELAY_SECONDS
    const delaySeconds = Math.round(Math.min(Math.max(age / 8, least), most) * (1 + random()))
    log.warn('put off', { ...fields, requeueAfterSeconds: delaySeconds })
    await queue.send([{ ...message, delaySeconds }])
  }

  async function start(tick: SweepTick): Promise<void> {
    let names: string[]
    try {
      names = await fleet.names()
    } catch (error) {
      if (!(error instanceof Error && error.cause instanceof NotPushed)) expectSweeps()
      const body = { v: MESSAGE_VERSION, tick }
      // No cluster can have this name.
      return putOff({ queue: SWEEP_QUEUE, group: '*', body, delaySeconds: 0 }, tick, error)
    }
    if (names.length > 0) expectSweeps()
    await startSweep({ fleet, engine }, tick)
  }

  /** One that has ended is left to the alarms on outages, or it would hide the next to end. */
  async function publishDaysLeft({ cluster }: SweepReport): Promise<void> {
    const access = await fleet.access(cluster)
    const expiry = access && (await expiryOf(access).catch(() => undefined))
    if (!expiry || expiry <= clock.now()) return
    const days = Math.floor((expiry - clock.now()) / 86_400_000)
    publish((origin) => countMetric(origin, METRICS.credentialDaysLeft, days))
  }

  const worker: Worker<SweepReport> = async (deliveries, hardDeadline) => {
    const ready: Delivery[] = []
    const handle = async (group: Group<z.infer<typeof queued>>): Promise<void> => {
      const [{ message }] = group
      if ('tick' in message) return start(message.tick)
      const { cluster, round, everySeconds } = message.sweep
      // A round is known only to its period, so its age counts from that period's end.
      const tick = { time: (round + 1) * everySeconds * 1000, everySeconds }
      await fleet.cluster(cluster).then(
        () => ready.push(...group),
        (error: unknown) => putOff(sweepEnvelope(message.sweep), tick, error),
      )
    }
    const work = { schema: queued, keyOf: JSON.stringify, handle, hardDeadline }
    const failed = await workBatch(deliveries, work, engine)
    const swept = await sweep(ready, hardDeadline)
    await Promise.all(swept.reports.map(publishDaysLeft))
    return { ...swept, failed: [...failed, ...swept.failed] }
  }

  return { start, worker }
}
