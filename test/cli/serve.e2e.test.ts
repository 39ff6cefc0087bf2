import { readFile, writeFile } from 'node:fs/promises'
import { expect, it, onTestFinished } from 'vitest'
import { parse, stringify } from 'yaml'
import { silentLogger } from '../../lib/base/log.ts'
import { listen } from '../../lib/http/listen.ts'
import { scenesFor } from '../../lib/local/demo/cast.ts'
import { setStage } from '../../lib/local/demo/stage.ts'
import { startWorld } from '../../lib/local/demo/world.ts'
import { startEmbeddedSqs } from '../../lib/local/fleet/embedded-sqs.ts'
import { kubeconfigText, STEP, secretOf } from '../config/fleets.ts'
import { jsonLinesOf, startPawl } from '../support/cli.ts'
import { until } from '../support/cluster.ts'
import { tempFiles } from '../support/files.ts'

async function replica(config: string, ...flags: string[]) {
  const pawl = startPawl(['serve', '--config', config, '--listen', '127.0.0.1:0', ...flags])
  const logs = () => jsonLinesOf(pawl.output.stderr.replace(/[^\n]*$/, ''))
  const logged = (msg: string) => logs().filter((line) => line.msg === msg)
  const { url } = await until(() => logged('listening')[0])
  async function post(token: string, target: object) {
    const kind = { apiVersion: 'machine.openshift.io/v1', kind: 'ControlPlaneMachineSet' }
    const { status } = await fetch(`${url}/clusters/demo/events`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify({ ...kind, ...target }),
    })
    return status
  }
  return { ...pawl, logs, logged, post }
}

it('shares work between two replicas, outlives one, and reloads its file unasked', async () => {
  const [world, sqs] = await Promise.all([startWorld(), startEmbeddedSqs()])
  onTestFinished(() => Promise.all([world.stop(), sqs.stop()]))
  const [scene] = scenesFor([STEP])
  const [set] = scene.targets
  const stage = await setStage(world, { scenes: [scene], log: silentLogger })
  onTestFinished(stage.stop)
  const start = () => replica(stage.configPath, '--sqs-endpoint', sqs.endpoint)
  const [a, b] = await Promise.all([start(), start()])
  const runs = (...replicas) => replicas.flatMap(({ logged }) => logged('run'))
  const reached = (phase, ...replicas) => runs(...replicas).some((run) => run.phase === phase)

  await Promise.all([a, b, a, b].map(({ post }) => post(stage.token, set)))
  await until(() => reached('Available', a, b))
  expect(await scene.drift.isRepaired(world)).toBe(true)
  const writes = [a, b].flatMap(({ logged }) => logged('write'))
  expect(writes.filter(({ resource }) => /^ControlPlaneMachineSet /.test(resource))).toHaveLength(1)

  // Only the first replica is told, so the second has these from the queue.
  const earlier = runs(b).length
  await until(async () => {
    await a.post(stage.token, set)
    return runs(b).length >= earlier + 10
  })
  a.child.kill('SIGTERM')
  expect((await a.ended).status).toBe(0)
  await scene.drift.introduce(world.kube)
  expect(await b.post(stage.token, set)).toBe(202)
  await until(() => scene.drift.isRepaired(world))

  const fleet = parse(await readFile(stage.configPath, 'utf8'))
  fleet.clusters.demo.paused = true
  await writeFile(stage.configPath, stringify(fleet))
  await until(() => b.logged('configuration reloaded')[0])
  await b.post(stage.token, set)
  await until(() => runs(b).some(({ reason }) => reason === 'Paused'))
})

it('finishes the run under way after SIGTERM, and takes no new request', async () => {
  // An API server that answers only when the test lets it.
  const waiting = []
  let isHolding = true
  const refuse = (response) => response.writeHead(403).end('{"message":"Answered in time"}')
  const api = await listen((request, response) =>
    isHolding ? waiting.push({ request, response }) : refuse(response),
  )
  onTestFinished(api.close)
  const demo = { kubeconfig: 'file:kubeconfig', tokens: ['file:token'], steps: { [STEP]: {} } }
  const path = tempFiles({
    kubeconfig: kubeconfigText({}, { server: api.url }),
    token: secretOf('hook'),
    'fleet.yaml': stringify({ clusters: { demo } }),
  })
  const { child, ended, post, logs, logged } = await replica(path('fleet.yaml'))
  const postSet = () => post(secretOf('hook'), { namespace: 'team', name: 'cluster' })
  expect(await postSet()).toBe(202)
  await until(() => waiting.some(({ request }) => /reconciliations\/./.test(request.url)))

  child.kill('SIGTERM')
  await until(() => logged('draining')[0])
  await expect(postSet()).rejects.toThrow('fetch failed')
  isHolding = false
  for (const { response } of waiting) refuse(response)
  expect((await ended).status).toBe(0)
  expect(logs().filter(({ msg }) => /^(draining|run|stopped)$/.test(msg))).toMatchObject([
    { msg: 'draining' },
    { msg: 'run', message: expect.stringContaining('Answered in time') },
    { msg: 'stopped' },
  ])
})
