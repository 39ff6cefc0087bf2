import { NetworkError } from '../../base/http/errors.ts'
import { Kube } from '../../clients/kube/client.ts'
import { patient } from '../../clients/kube/patient.ts'
import { MIN_DELAY_SECONDS } from '../backoff.ts'
import { type Worker, workBatch } from '../batch.ts'
import { withDeadline } from '../deadline.ts'
import { type Cluster, type Engine, type Fleet, recordGate, send } from '../engine.ts'
import { outcomeOf } from '../failure.ts'
import { SWEEP_SECONDS, WRAP_UP_SECONDS } from '../limits.ts'
import { inScope, listedNamespaces } from '../settings.ts'
import { isLocalRefusal } from '../targets.ts'
import { type Census, takeCensus } from './census.ts'
import { beat } from './heartbeat.ts'
import { readAhead, type StepSweep, sweepListing, type Tally } from './listing.ts'
import { type Cursor, type Sweep, sweepEnvelope, sweepMessage } from './message.ts'
import { RecordLister, type Records } from './records.ts'
import { SecretVersions } from './secrets.ts'

/** No new page is begun after this share of the time. */
const WORKING_SHARE = 0.7

export interface SweepReport extends Tally {
  cluster: string
  /** False if the API server could not be reached or refused the credentials. */
  reached: boolean
  /** Steps that could not be swept, for want of a right or a CRD, say. */
  failedSteps: string[]
  /** For each step that this part of the sweep began. */
  census: Census[]
  isFinished: boolean
  durationMs: number
}

export interface Sweeper {
  fleet: Fleet
  engine: Engine
  pageSize?: number
  /** For a home that pays by the message. */
  packsResyncs?: boolean
}

export interface SweepTick extends Pick<Sweep, 'everySeconds' | 'queueIsNew'> {
  /** Epoch milliseconds. */
  time: number
}

/** What the schedule does: one message a cluster, so that none waits for another. */
export async function startSweep(
  { fleet, engine }: Pick<Sweeper, 'fleet' | 'engine'>,
  { time, ...timing }: SweepTick,
): Promise<void> {
  const round = Math.floor(time / (timing.everySeconds * 1000))
  const names = await fleet.names()
  await send(
    engine,
    names.map((cluster) => sweepEnvelope({ cluster, round, ...timing })),
  )
}

/** Consumes the sweep queue. */
export function createSweepWorker(sweeper: Sweeper): Worker<SweepReport> {
  const { fleet, engine } = sweeper
  return async (deliveries, hardDeadline) => {
    const reports: SweepReport[] = []
    const deadline = Math.min(
      engine.clock.now() + SWEEP_SECONDS * 1000,
      hardDeadline - WRAP_UP_SECONDS * 1000,
    )
    const handle = async ({ sweep }: { sweep: Sweep }): Promise<void> => {
      const cluster = await fleet.cluster(sweep.cluster)
      if (!cluster) return engine.log.warn('dropped: not configured', { cluster: sweep.cluster })
      const report = await sweepCluster(sweeper, cluster, sweep, deadline)
      const { census: _, ...figures } = report
      engine.log.info('sweep', figures)
      reports.push(report)
    }
    const failed = await workBatch(
      deliveries,
      {
        schema: sweepMessage,
        keyOf: (message) => JSON.stringify(message),
        handle: ([{ message }]) => handle(message),
        hardDeadline,
      },
      engine,
    )
    return { failed, reports }
  }
}

async function sweepCluster(
  { engine, pageSize, packsResyncs }: Sweeper,
  cluster: Cluster,
  sweep: Sweep,
  deadline: number,
): Promise<SweepReport> {
  const { clock, log } = engine
  const started = clock.now()
  const isOutOfTime = (): boolean => clock.now() >= started + (deadline - started) * WORKING_SHARE
  const rounds = Math.max(Math.floor(cluster.resyncSeconds / sweep.everySeconds), 1)
  const moment = { ...sweep, rounds, graceSeconds: cluster.graceSeconds }
  const tally: Tally = { targets: 0, enqueued: 0, removed: 0 }
  const census: Census[] = []
  const failedSteps = new Set<string>()
  let reached = true

  const noteFailure = (step: string, error: unknown): void => {
    const outcome = outcomeOf(error)
    log.warn('sweep failed', { cluster: cluster.name, step, ...outcome })
    failedSteps.add(step)
    reached = wasReached(error)
  }

  const sweepSteps = async (signal: AbortSignal): Promise<Cursor | undefined> => {
    const secondsLeft = (): number => ((deadline - clock.now()) / 1000) * WORKING_SHARE
    const transport = patient(cluster.connect(signal), signal, secondsLeft)
    const kube = new Kube(transport, { gate: recordGate(engine), fieldManager: engine.app.name })
    const secrets = new SecretVersions(kube)
    const common = { cluster: cluster.name, kube, engine, moment, tally, pageSize, isOutOfTime }
    const configured = engine.app.steps.flatMap((step): StepSweep[] => {
      const settings = cluster.steps[step.name]
      if (!settings) return []
      return [
        {
          ...common,
          packsResyncs,
          secrets,
          census,
          step,
          settings,
          noteFailure: (error) => noteFailure(step.name, error),
        },
      ]
    })
    const steps = from(configured, ({ step }) => step.name === sweep.cursor?.step)
    const names = steps.map(({ step }) => step.name)
    const records = new RecordLister(kube, engine.app.name, pageSize)
    for (const [index, each] of steps.entries()) {
      const { name } = each.step
      if (index > 0 && isOutOfTime()) return { step: name, namespace: '' }
      try {
        const isFirstOfSeveral = index === 0 && steps.length > 1
        if (isFirstOfSeveral && (await records.readAtOnce(names))) readAhead(steps.slice(1))
        const resumed = sweep.cursor?.step === name ? sweep.cursor : undefined
        const cursor = await sweepStep(each, await records.of(name), resumed)
        if (cursor) return cursor
      } catch (error) {
        each.noteFailure(error)
        if (!reached) return undefined
      }
    }
    const heartbeat = { seenAt: clock.now(), everySeconds: sweep.everySeconds }
    await beat(kube, engine.app.name, heartbeat).catch((error: unknown) => {
      log.warn('heartbeat failed', { cluster: cluster.name, ...outcomeOf(error) })
      if (steps.length === 0) reached = wasReached(error)
    })
    return undefined
  }

  const cursor = await withDeadline(clock, deadline, sweepSteps, engine.cancel)
  if (cursor) await send(engine, [sweepEnvelope({ ...sweep, cursor }, MIN_DELAY_SECONDS)])
  const durationMs = clock.now() - started
  return {
    cluster: cluster.name,
    ...tally,
    reached,
    failedSteps: [...failedSteps],
    census,
    isFinished: !cursor,
    durationMs,
  }
}

function wasReached(error: unknown): boolean {
  return !(error instanceof NetworkError) && outcomeOf(error).reason !== 'Unauthorized'
}

async function sweepStep(
  sweep: StepSweep,
  records: Records,
  resumed: Cursor | undefined,
): Promise<Cursor | undefined> {
  const { step, settings, engine } = sweep
  if (!resumed?.continue && !resumed?.namespace) {
    const counted = [...records.values()].filter(({ spec }) => inScope(step, settings, spec))
    sweep.census.push(takeCensus(step.name, counted, engine.clock.now()))
  }
  const all = listedNamespaces(sweep.step, sweep.settings)
  for (const [index, namespace] of from(all, (each) => each === resumed?.namespace).entries()) {
    const start = resumed?.namespace === namespace ? resumed : { step: sweep.step.name, namespace }
    if (index > 0 && sweep.isOutOfTime()) return start
    try {
      const cursor = await sweepListing(sweep, records, start)
      if (cursor) return cursor
    } catch (error) {
      if (!isLocalRefusal(error)) throw error
      sweep.noteFailure(error)
    }
  }
  return undefined
}

/** The list from its first match on; all of it if the configuration changed and nothing matches. */
function from<T>(list: readonly T[], matches: (item: T) => boolean): T[] {
  return list.slice(Math.max(list.findIndex(matches), 0))
}
