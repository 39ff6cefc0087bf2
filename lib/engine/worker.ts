import { LRUCache } from 'lru-cache'
import { NetworkError } from '../base/http/errors.ts'
import { digest } from '../base/json.ts'
import type { ReconcileRequest, Report } from './attempt.ts'
import { MIN_DELAY_SECONDS } from './backoff.ts'
import { type Group, type Worker, workBatch } from './batch.ts'
import { Breaker } from './breaker.ts'
import type { Step } from './contract/step.ts'
import { type Engine, type Fleet, send } from './engine.ts'
import { outcomeOf } from './failure.ts'
import { FanOut } from './fan-out.ts'
import { WRAP_UP_SECONDS } from './limits.ts'
import { type Cause, envelope, keyText, type StepMessage, stepMessage } from './message.ts'
import { type PackWork, unpack } from './pack.ts'
import { reconcile, withoutRecord } from './reconcile.ts'
import { inScope } from './settings.ts'
import { SlowStart } from './slow-start.ts'
import { coalesce, isFirstTry, triggerOf } from './trigger.ts'

type Job = Pick<ReconcileRequest, 'key' | 'trigger' | 'hardDeadline'>
type Causes = (Cause | undefined)[]

const keyOf = ({ key, also }: StepMessage): string =>
  also ? `${keyText(key)} and ${digest(also)}` : keyText(key)

/** Consumes one step's queue. Packs take up the room that a batch leaves of `batchSize`. */
export function createWorker(
  step: Step,
  fleet: Fleet,
  engine: Engine,
  batchSize = 1,
): Worker<Report> {
  const { clock, log } = engine
  const breaker = new Breaker()
  const slowStart = new SlowStart()
  const begunAt = new LRUCache<string, string>({ max: 1000 })
  const fanOut = new FanOut(engine)
  const schema = stepMessage.refine(({ key }) => key.step === step.name, { path: ['key', 'step'] })

  async function retryLater(job: Job, error: unknown): Promise<undefined> {
    const { outcome, next, requeueAfterSeconds } = withoutRecord(job, outcomeOf(error), engine)
    log.warn('put off', { key: keyText(job.key), ...outcome, requeueAfterSeconds })
    await send(engine, next)
  }

  async function work(job: Job, causes: Causes): Promise<Report | undefined> {
    const { key } = job
    const lookup = await fleet.cluster(key.cluster).then(
      (cluster) => ({ cluster }),
      (error: unknown) => ({ error }),
    )
    if ('error' in lookup) return retryLater(job, lookup.error)
    const { cluster } = lookup
    const settings = cluster?.steps[key.step]
    if (!cluster || !settings || !inScope(step, settings, key)) {
      return void log.warn('dropped: not configured', { key: keyText(key) })
    }
    const provesSilent = isFirstTry(job.trigger) && slowStart.wait(key.cluster)
    if ((provesSilent && (await provesSilent)) || !breaker.allows(key.cluster, clock.now())) {
      const silence = new NetworkError(`Cluster ${key.cluster} is not answering.`, { sent: false })
      return retryLater(job, silence)
    }
    const request = { ...job, step, cluster, settings, begunAt, slowStart }
    if (key.name === '') {
      const started = clock.now()
      const failure = await fanOut.run(request, causes).catch((error: unknown) => error)
      const reachedRecord = !(failure instanceof NetworkError)
      breaker.note(key.cluster, { reachedRecord, durationMs: clock.now() - started }, clock.now())
      return failure ? retryLater(job, failure) : undefined
    }
    const report = await reconcile(request, engine)
    breaker.note(key.cluster, report, clock.now())
    return report
  }

  return async (deliveries, hardDeadline) => {
    const reports: Report[] = []
    const leastTime = (hardDeadline - clock.now() + WRAP_UP_SECONDS * 1000) / 2
    // A reconcile that follows another could be cut off inside a write.
    const isLate = (): boolean => hardDeadline - clock.now() < leastTime
    const run = async (job: Omit<Job, 'hardDeadline'>, causes: Causes = []): Promise<void> => {
      const report = await work({ ...job, hardDeadline }, causes)
      if (report) reports.push(report)
    }
    const handleKey = async (group: Group<StepMessage>): Promise<void> => {
      const { key } = group[0].message
      const triggers = group.map(({ message, receiveCount }) => triggerOf(message, receiveCount))
      const causes = group.map(({ message }) => message.cause)
      for (const [index, trigger] of coalesce(triggers).entries()) {
        if (index > 0 && isLate()) {
          return send(engine, [envelope(key, MIN_DELAY_SECONDS, { retry: 1 })])
        }
        await run({ key, trigger }, causes)
      }
    }
    const handlePack = (group: Group<StepMessage>): Promise<void> => {
      const packWork: PackWork = {
        isRedelivered: group.some(({ receiveCount }) => receiveCount > 1),
        atOnce: Math.max(Math.floor(batchSize / deliveries.length), 1),
        isLate,
        reconcile: (key) => run({ key, trigger: { kind: 'hint' } }),
      }
      return unpack(group[0].message, packWork, engine)
    }
    const handle = (group: Group<StepMessage>): Promise<void> =>
      group[0].message.also ? handlePack(group) : handleKey(group)
    const failed = await workBatch(deliveries, { schema, keyOf, handle, hardDeadline }, engine)
    return { failed, reports }
  }
}
