import { spawn } from 'node:child_process'
import { EventEmitter, once } from 'node:events'
import app from '../../../lib/app.ts'
import { createHttp } from '../../../lib/base/http/client.ts'
import { silentLogger } from '../../../lib/base/log.ts'
import { packagePath } from '../../../lib/base/package-root.ts'
import { DEMO_CLUSTER, type Stage, setStage } from '../../../lib/demo/stage.ts'
import { readDeployable } from '../../../lib/runtime/config/deployable.ts'
import { readFleetFile } from '../../../lib/runtime/config/fleet-file.ts'
import { applyPush, planPush } from '../../../lib/runtime/config/ssm/push.ts'
import { queueSpecs } from '../../../lib/runtime/serve/fleet.ts'
import { fromUrlResponse, toSqsEvent, toUrlEvent } from '../../../lib/testing/aws/bundled.ts'
import { startSimulatedDeployment } from '../../../lib/testing/aws/deployment.ts'
import { localAwsEnv } from '../../../lib/testing/aws/embedded-sqs.ts'
import { queueDepth } from '../../support/queues.ts'
import { startSsm } from '../../support/ssm.ts'
import type { Bench } from '../row.ts'
import { pollUntil, sum } from '../sampling.ts'
import { bundleOf, startFunction } from './function-process.ts'

const STAGE = 'bench'

/** Gives a cluster the roles for one step, and writes a fleet.yaml that names only its mode. */
export function stageFor(cluster, step: string, mode: string): Promise<Stage> {
  const scene = { step, settings: { mode, params: {} }, arrange: async () => {} }
  return setStage(cluster, { scenes: [scene], log: silentLogger })
}

export type Pawl = Awaited<ReturnType<typeof startPawl>>

/**
 * The built bundles behind the webhook and the queues. The sweep's schedule is off, so that it
 * does none of the work that is being timed.
 */
export async function startPawl({ defer }: Pick<Bench, 'defer'>, stage: Stage) {
  const { configPath, token } = stage
  const file = await readFleetFile(configPath, app)
  const sizes = queueSpecs(app, () => file.config)
  const ssm = await startSsm()
  defer(ssm.close)
  const deployable = await readDeployable(file, { env: {} })
  await applyPush(ssm.store, await planPush(ssm.store, { app: 'pawl', stage: STAGE }, deployable))

  const logs = new EventEmitter()
  const onLog = (entry) => logs.emit(entry.msg, entry)
  const apart = new Map()
  const fleet = await startSimulatedDeployment(app, {
    configPath,
    onLog,
    sweep: false,
    around(threads) {
      return {
        ...threads,
        async webhook(request) {
          if (!apart.has('webhook')) return threads.webhook(request)
          const { result } = await apart.get('webhook').invoke(await toUrlEvent(request))
          return fromUrlResponse(result)
        },
        async consume(name, deliveries, hardDeadline) {
          if (!apart.has(name)) return threads.consume(name, deliveries, hardDeadline)
          const { result } = await apart.get(name).invoke(toSqsEvent(deliveries), hardDeadline)
          return result.batchItemFailures.map(({ itemIdentifier }) => itemIdentifier)
        },
      }
    },
  })
  defer(() => fleet.stop())
  const eventsUrl = (cluster = DEMO_CLUSTER) => `${fleet.url}/clusters/${cluster}/events`

  /** As in AWS: a process of its own, which reads its configuration from SSM and logs metrics. */
  async function deployed(name: string, urls = fleet.urls) {
    const env = {
      ...localAwsEnv(fleet.sqs.endpoint),
      AWS_ENDPOINT_URL_SSM: ssm.endpoint,
      PAWL_STAGE: STAGE,
      PAWL_QUEUE_URLS: JSON.stringify(urls),
      PAWL_BATCH_SIZE: String(sizes.find((each) => each.name === name)?.batchSize ?? 1),
      PAWL_ALLOW_LOOPBACK: 'true',
    }
    const started = await startFunction(bundleOf(name), env, onLog)
    defer(started.stop)
    return started
  }

  return {
    fleet,
    stage,
    eventsUrl,
    deployed,
    /** Emits each log entry under its `msg`. */
    logs,
    /** The hosts that stand in for AWS. */
    awsHosts: [fleet.sqs.endpoint, ssm.endpoint].map((url) => new URL(url).host),
    /** Puts a new, deployed process in the function's place. */
    async setApart(name: string) {
      await apart.get(name)?.stop()
      return apart.set(name, await deployed(name)).get(name)
    },
    async post(references: object[], cluster?: string) {
      const response = await createHttp()({
        method: 'POST',
        url: eventsUrl(cluster),
        headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
        body: JSON.stringify(references),
        silenceMs: 60_000,
      })
      const reply = await response.text()
      if (response.status !== 202) throw new Error(`The webhook answered: ${reply}`)
    },
    /** Resolves once the queues have been empty at two looks, with no timer left. */
    async idle() {
      const urls = [...stage.steps.map(({ step: each }) => each.name), 'sweep']
      let emptyLooks = 0
      await pollUntil(100, async () => {
        const depths = urls.map((name) => queueDepth(fleet.sqs.client, fleet.urls[name]))
        emptyLooks = sum(await Promise.all(depths)) === 0 ? emptyLooks + 1 : 0
        return emptyLooks === 2
      })
    },
  }
}

/** The standalone forwarder, as a cluster runs it. Resolves once it has sent what there is. */
export async function startForwarder({ defer }: Bench, stage: Stage, url: string) {
  const flags = [
    ['--url', url],
    ['--token-file', stage.tokenPath],
    ['--kubeconfig', stage.forwarderKubeconfigPath],
    ['--steps', stage.steps.map(({ step: each }) => each.name).join()],
    ...stage.steps.flatMap(({ step: each, settings: { namespaces } }) =>
      namespaces ? [['--namespaces', `${each.name}=${namespaces}`]] : [],
    ),
  ]
  const script = packagePath('dist', 'forwarder', 'forwarder.mjs')
  const child = spawn(process.execPath, [script, ...flags.flat()], { env: {} })
  const ended = once(child, 'close')
  const stop = () => child.kill('SIGKILL') && ended
  defer(stop)
  let output = ''
  child.stderr.on('data', (text) => (output += text))
  await pollUntil(100, async () => {
    if (child.exitCode !== null) throw new Error(output)
    const base = /"healthUrl":"(.+?)\/healthz"/.exec(output)?.[1]
    const read = async (path: string) => (await createHttp()({ url: base + path })).text()
    return base && (await read('/readyz')) === 'ok\n' && /_pending 0$/m.test(await read('/metrics'))
  })
  return { pid: child.pid, stop }
}
