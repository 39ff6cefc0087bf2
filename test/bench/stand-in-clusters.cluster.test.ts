import { expect, it, onTestFinished } from 'vitest'
import app from '../../lib/app.ts'
import { silentLogger } from '../../lib/base/log.ts'
import { arrange, namespace } from '../../lib/demo/arrange.ts'
import { stepNamed } from '../../lib/engine/contract/description.ts'
import { sweepEnvelope } from '../../lib/engine/sweep/message.ts'
import { createSweepWorker } from '../../lib/engine/sweep/sweep.ts'
import { createWorker } from '../../lib/engine/worker.ts'
import { toCluster } from '../../lib/runtime/config/cluster.ts'
import { adminAccess, adminKube, unique } from '../support/cluster.ts'
import { OBJECTS, STEP, serversOfOneCluster, startStandIns } from './rig/stand-in-clusters.ts'

/** A first pass by the real engine: each request with its status, and each outcome. */
async function firstPass(access, name: string) {
  const settings = { mode: 'beside', params: {}, namespaces: [name] }
  const timing = { graceSeconds: 60, resyncSeconds: 3600 }
  const real = toCluster({ name, access, steps: { [STEP]: settings }, ...timing })
  const told = []
  const connect = (signal) => {
    const { id, send } = real.connect(signal)
    const telling = async (request) => {
      const reply = await send(request)
      told.push(`${request.method} ${request.path} ${reply.status}`)
      return reply
    }
    return { id, send: telling }
  }
  const fleet = { cluster: async () => ({ ...real, connect }) }
  const waiting = [sweepEnvelope({ cluster: name, round: 0, everySeconds: 300 })]
  const queue = { send: async (envelopes) => void waiting.push(...envelopes) }
  const engine = {
    app: { ...app, name },
    queue,
    clock: Date,
    log: silentLogger,
    random: Math.random,
  }
  const workers = {
    sweep: createSweepWorker({ fleet, engine }),
    [STEP]: createWorker(stepNamed(app, STEP), fleet, engine),
  }
  for (const { queue: to, body } of waiting) {
    const delivery = { id: '', body: JSON.stringify(body), receiveCount: 1 }
    const { reports } = await workers[to]([delivery], Date.now() + 120_000)
    told.push(...reports.map(({ outcome, targets }) => outcome?.phase ?? targets))
  }
  return told
}

it('a stand-in cluster answers a first pass as a real API server does', async () => {
  const name = unique('a')
  const servers = serversOfOneCluster(name)
  await arrange(adminKube(), namespace(name), namespace(`${name}-system`), ...servers)
  const { clusters } = await startStandIns({ defer: onTestFinished }, 1, name)
  const [{ url, ca }] = clusters
  const cluster = { server: url, 'certificate-authority-data': btoa(ca) }

  const real = await firstPass(adminAccess(), name)
  expect(real.filter((each) => each === 'Skipped')).toHaveLength(OBJECTS)
  expect(await firstPass({ cluster, user: {} }, name)).toEqual(real)
})
