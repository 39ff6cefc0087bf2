import { Redactor } from '../base/redactor.ts'
import { Kube } from '../clients/kube/client.ts'
import { kubeObject } from '../clients/kube/objects.ts'
import type { Attempt, Decision, ReconcileRequest, Report } from './attempt.ts'
import { retryDelay } from './backoff.ts'
import { withDeadline } from './deadline.ts'
import { type Engine, randomToken, recordGate, send } from './engine.ts'
import { outcomeOf } from './failure.ts'
import { FIRST_REPLY_MS, RECORD_SECONDS, WRAP_UP_SECONDS } from './limits.ts'
import { envelope, keyText } from './message.ts'
import type { Outcome } from './outcome.ts'
import { dryRun, followProtocol } from './protocol.ts'
import { RecordStore } from './record-store.ts'
import { presentable } from './step/run-step.ts'
import { isFirstTry } from './trigger.ts'

/** With no record to hold a token, retries cannot be merged. So they are few: about 13 minutes. */
export const MAX_RETRIES_WITHOUT_RECORD = 10

/** Scripts read the log, so its words for these do not change. */
const LOGGED: Record<string, string> = {
  requeue: 'timer',
  reconciled: 'ran',
  leased: 'held',
  conflict: 'overtaken',
}

/** One reconcile of one key, logged, with its next messages sent. It throws only if a send fails. */
export async function reconcile(request: ReconcileRequest, engine: Engine): Promise<Report> {
  const { step, cluster, settings, key, hardDeadline = Number.POSITIVE_INFINITY } = request
  const { clock } = engine
  const started = clock.now()
  const limit = (settings.timeoutSeconds ?? step.timeoutSeconds) * 1000
  const deadline = Math.min(started + limit, hardDeadline - WRAP_UP_SECONDS * 1000)
  const id = randomToken(engine)
  const redactor = new Redactor()
  for (const secret of cluster.secrets) redactor.add(secret)
  const log = engine.log.with({ key: keyText(key), run: id }, redactor)
  const known = {
    ...request,
    id,
    engine,
    deadline,
    log,
    redactor,
    writes: [],
    changes: [],
    secretsRead: new Map(),
  }

  // The record's own calls stop early enough to leave time for the send.
  const decision = await withDeadline(clock, deadline + RECORD_SECONDS * 1000, async (signal) => {
    const attempt = { ...known, ...readers(request, engine, signal) }
    try {
      return { ...(await (request.dryRun ? dryRun : followProtocol)(attempt)), reachedRecord: true }
    } catch (error) {
      const outcome = presentable(outcomeOf(error), attempt)
      return { ...withoutRecord(request, outcome, engine), reachedRecord: false }
    }
  })
  await send(engine, decision.next)

  const { writes, changes } = known
  const report = { ...decision, key, writes, changes, durationMs: clock.now() - started }
  const { phase, reason, message } = report.outcome ?? {}
  log[phase === 'Retrying' || !report.reachedRecord ? 'warn' : 'info']('run', {
    trigger: LOGGED[request.trigger.kind] ?? request.trigger.kind,
    disposition: LOGGED[report.disposition] ?? report.disposition,
    ...(phase && { phase, reason, message }),
    writes: report.writes.length,
    requeueAfterSeconds: report.requeueAfterSeconds ?? null,
    durationMs: report.durationMs,
  })
  return report
}

function readers(
  { step, cluster, key, trigger, slowStart }: ReconcileRequest,
  engine: Engine,
  signal: AbortSignal,
): Pick<Attempt, 'records' | 'readRecord' | 'readTarget'> {
  const { app, clock } = engine
  const kubeUntil = (limit: AbortSignal): Kube =>
    new Kube(cluster.connect(limit), { gate: recordGate(engine), fieldManager: app.name })
  const kube = kubeUntil(signal)
  const records = new RecordStore(kube, app.name, key)
  // Unlike a write, a read is safe to give up on.
  const readBriefly: Attempt['readRecord'] = () => {
    const read = withDeadline(
      clock,
      clock.now() + FIRST_REPLY_MS,
      (brief) => new RecordStore(kubeUntil(brief), app.name, key).read(),
      signal,
    )
    slowStart?.note(key.cluster, read)
    return read
  }
  return {
    records,
    readRecord: isFirstTry(trigger) ? readBriefly : () => records.read(),
    readTarget: () => kube.get(step.target.kind, key, kubeObject),
  }
}

/** An outage is retried by the message itself. What needs a person is left to the sweep. */
export function withoutRecord(
  { key, trigger }: Pick<ReconcileRequest, 'key' | 'trigger'>,
  outcome: Outcome,
  engine: Engine,
): Decision {
  const retry = (trigger.kind === 'redelivery' ? trigger.retry : 0) + 1
  const goesOn = outcome.phase === 'Retrying' && retry <= MAX_RETRIES_WITHOUT_RECORD
  const delay = retryDelay({ ...outcome, failures: retry, jitter: engine.random() })
  const next = goesOn ? [envelope(key, delay, { retry })] : []
  return { disposition: 'reconciled', outcome, requeueAfterSeconds: next[0]?.delaySeconds, next }
}
