import { afterAll, expect, it } from 'vitest'
import app from '../../lib/app.ts'
import { silentLogger } from '../../lib/base/log.ts'
import { kinds } from '../../lib/clients/kube/kinds.ts'
import { kubeObject, refOf } from '../../lib/clients/kube/objects.ts'
import { scenesFor } from '../../lib/demo/cast.ts'
import { WEB } from '../../lib/demo/scenes/ensure-server.ts'
import { DEMO_CLUSTER, setStage, standInsOf } from '../../lib/demo/stage.ts'
import { startWorld } from '../../lib/demo/world.ts'
import { stepNamed } from '../../lib/engine/contract/description.ts'
import { reconcile } from '../../lib/engine/reconcile.ts'
import { openFileDirectory } from '../../lib/runtime/config/directory.ts'
import { honouringBindings } from '../steps/grant-cvo-metrics/honouring.ts'

/** Calls to Kubernetes, and to the cloud and the registry. If one falls, lower it here. */
const CALLS = {
  'clear-cpms-az': { create: [13, 0], settled: [3, 0] },
  'ensure-bastion': { create: [43, 9], settled: [6, 4] },
  'ensure-image': { create: [22, 3], settled: [6, 1] },
  'ensure-image-customization': { create: [50, 0], settled: [18, 0] },
  'ensure-machine': { create: [34, 0], settled: [7, 0] },
  'ensure-server': { create: [27, 10], settled: [4, 1] },
  'generate-cpms': { create: [11, 0], settled: [5, 0] },
  'grant-cvo-metrics': { create: [36, 0], settled: [9, 0] },
  'import-image': { create: [24, 8], settled: [3, 1] },
  'prune-images': { create: [46, 3], settled: [20, 1] },
  'roll-cpms': { create: [60, 0], settled: [9, 0] },
}
const DISCOVERY = /^\/apis\/[^/]+\/[^/]+$/

const world = await startWorld()
afterAll(() => world.stop())

// Each step is looked at in turn, and nothing runs meanwhile, so the counts are always the same.
it("takes each of the demo's targets to Available, and looks at it again, in these calls", async () => {
  const scenes = scenesFor()
  const quiet = scenes.map((scene) => ({ ...scene, standIns: [] }))
  const { configPath } = await setStage(world, { scenes: quiet, log: silentLogger })
  const directory = await openFileDirectory(configPath, { app, env: {}, allowLoopback: true })
  const cluster = await directory.cluster(DEMO_CLUSTER)
  let kubeCalls = 0
  function connect(signal) {
    const { id, send } = cluster.connect(signal)
    const counted = (request) => {
      if (!DISCOVERY.test(request.path)) kubeCalls++
      return send(request)
    }
    return { id, send: counted }
  }
  const totals = () => [kubeCalls, world.cloud.requests.length + world.registry.requests.length]
  const engine = {
    app,
    clock: Date,
    log: silentLogger,
    random: Math.random,
    queue: { send() {} },
    intercept: honouringBindings(world.kube),
  }

  async function run(step, target) {
    const request = {
      step: stepNamed(app, step),
      cluster: { ...cluster, connect },
      settings: cluster.steps[step],
      key: { cluster: DEMO_CLUSTER, step, ...target },
      trigger: { kind: 'manual' },
    }
    return (await reconcile(request, engine)).outcome.phase
  }
  const calls = Object.fromEntries(
    scenes.map(({ step }) => [step, { create: [0, 0], settled: [0, 0] }]),
  )
  async function look({ step, targets: [target] }, life) {
    const before = totals()
    const phase = await run(step, target)
    calls[step][life] = totals().map((total, n) => calls[step][life][n] + total - before[n])
    return phase === 'Available'
  }

  const unfinished = new Set(scenes)
  for (let round = 0; round < 20 && unfinished.size > 0; round++) {
    for (const standIn of standInsOf(scenes)) await standIn.tick(world.kube)
    for (const scene of unfinished) if (await look(scene, 'create')) unfinished.delete(scene)
    // The servers of machines and bastions, which those steps wait for.
    for (const { metadata } of await world.kube.list(kinds.openStackServer, {}, kubeObject)) {
      if (metadata.name !== WEB.name) await run('ensure-server', refOf({ metadata }))
    }
  }
  expect([...unfinished]).toEqual([])
  // These end with an annotation of their own, which the confirming reconcile notes once.
  for (const scene of scenes) {
    if (['import-image', 'ensure-bastion'].includes(scene.step)) await look(scene, 'create')
  }
  for (const scene of scenes) expect(await look(scene, 'settled')).toBe(true)
  expect(calls).toEqual(CALLS)
}, 180_000)
