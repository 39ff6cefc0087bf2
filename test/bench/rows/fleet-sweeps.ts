import app from '../../../lib/app.ts'
import { silentLogger } from '../../../lib/base/log.ts'
import { readDeployable } from '../../../lib/runtime/config/deployable.ts'
import { planDeployment } from '../../../lib/runtime/config/deployment.ts'
import { readFleetFile } from '../../../lib/runtime/config/fleet-file.ts'
import { planPush } from '../../../lib/runtime/config/ssm/push.ts'
import { sqsBroker } from '../../../lib/runtime/serve/sqs-broker.ts'
import { toSqsEvent } from '../../../lib/testing/aws/bundled.ts'
import { localAwsEnv, startEmbeddedSqs } from '../../../lib/testing/aws/embedded-sqs.ts'
import { queueDepth } from '../../support/queues.ts'
import { startSsm } from '../../support/ssm.ts'
import { withCleanUp } from '../clean-up.ts'
import { bundleOf, startFunction } from '../rig/function-process.ts'
import { STEP } from '../rig/stand-in-clusters.ts'
import { thousand } from '../rig/thousand.ts'
import type { Bench, Row } from '../row.ts'
import { pluck, pollUntil, secondsFor } from '../sampling.ts'

const STAGE = 'bench'
const PERIOD_SECONDS = 300
/** Lambda keeps an instance for hours. This has each replaced within a sweep. */
const INVOCATIONS_AN_INSTANCE = 25

/** Processes of one bundle, started as Lambda would: when none is free. */
function instancesOf(scope: Bench, name: string, env: object, onLog) {
  const free = []
  return async (event: object, hardDeadline?: number) => {
    const instance = free.pop() ?? { ...(await startFunction(bundleOf(name), env, onLog)), used: 0 }
    if (instance.used++ === 0) scope.defer(instance.stop)
    const { result } = await instance.invoke(event, hardDeadline)
    if (instance.used < INVOCATIONS_AN_INSTANCE) free.push(instance)
    else await instance.stop()
    return result
  }
}

/** A fresh deploy of the sweep's function, with SSM's quotas, through two sweeps. */
async function twoSweeps(scope: Bench, { config, clusters }) {
  const file = await readFleetFile(config, app)
  const ssm = await startSsm({ hasQuotas: true })
  scope.defer(ssm.close)
  const deployable = await readDeployable(file, { env: {} })
  const { parts, heads } = await planPush(ssm.store, { app: app.name, stage: STAGE }, deployable)
  for (const [name, value] of [...parts, ...heads]) ssm.values.set(name, value)

  const sqs = await startEmbeddedSqs()
  scope.defer(sqs.stop)
  const { sweep } = planDeployment(app, file, STAGE, process.env)
  const options = { client: sqs.client, prefix: app.name, wholeBatches: true, log: silentLogger }
  const broker = await sqsBroker([{ ...sweep, seconds: () => sweep.seconds }], options)
  const unread = await sqsBroker([{ name: STEP }], options)
  const env = {
    ...localAwsEnv(sqs.endpoint),
    AWS_ENDPOINT_URL_SSM: ssm.endpoint,
    PAWL_STAGE: STAGE,
    PAWL_QUEUE_URLS: JSON.stringify({ ...broker.urls, ...unread.urls }),
  }
  const swept = new Set()
  const invoke = instancesOf(scope, 'sweep', env, (entry) => {
    if (entry.msg === 'sweep' && entry.failedSteps.length === 0) swept.add(entry.cluster)
  })
  let failures = 0
  const stopping = new AbortController()
  scope.defer(() => stopping.abort())
  void broker.run(async (_queue, deliveries, hardDeadline) => {
    failures += deliveries.length
    const { batchItemFailures } = await invoke(toSqsEvent(deliveries), hardDeadline)
    failures -= deliveries.length - batchItemFailures.length
    return pluck(batchItemFailures, 'itemIdentifier')
  }, stopping.signal)

  async function sweepAll() {
    swept.clear()
    await invoke({ time: new Date().toISOString(), everySeconds: PERIOD_SECONDS })
    await pollUntil(100, () => swept.size === clusters.length, 3 * PERIOD_SECONDS * 1000)
  }
  const seconds = Math.max(await secondsFor(sweepAll), await secondsFor(sweepAll))
  await pollUntil(100, async () => (await queueDepth(sqs.client, broker.urls.sweep)) === 0)
  const hints = await queueDepth(sqs.client, unread.urls[STEP])
  if (hints === 0) throw new Error('The sweeps found nothing to do.')
  return { seconds, failures }
}

export const row: Row = {
  name: 'fleet-sweeps',
  fixture: thousand,
  async measure(bench, { all, reset }) {
    reset()
    const samples = []
    while (samples.length < bench.runs) {
      samples.push(await withCleanUp(bench, (scope) => twoSweeps(scope, all)))
    }
    const title = `Sweeps of ${all.label} stand-in clusters by the function, from cold and as instances are replaced`
    return {
      measures: [
        {
          title: `${title}: the slower of two`,
          unit: 's',
          pawl: pluck(samples, 'seconds'),
          most: PERIOD_SECONDS,
        },
        {
          title: `${title}: failed deliveries (five make a dead letter), in the worst run`,
          unit: 'messages',
          pawl: [Math.max(...pluck(samples, 'failures'))],
          most: 0,
        },
      ],
    }
  },
}
