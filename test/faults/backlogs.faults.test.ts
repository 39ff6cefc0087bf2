import { setTimeout as sleep } from 'node:timers/promises'
import pLimit from 'p-limit'
import { expect, it, onTestFinished } from 'vitest'
import { arrange } from '../../lib/demo/arrange.ts'
import { openStackServer } from '../../lib/demo/scenes/ensure-server.ts'
import { startCloudSimulator } from '../../lib/testing/cloud/simulator.ts'
import { imageManifest } from '../steps/import-image/fixtures.ts'
import { until } from '../support/cluster.ts'
import { NEVER_AGAIN, startRig } from './rig.ts'

const STEPS = ['ensure-server']
const names = (length) => Array.from({ length }, (_, index) => `server-${index}`)
const hintFor = (cluster, name) => cluster.hint(openStackServer({ namespace: cluster.name, name }))

async function rigWith(settings = {}) {
  const timing = { timeoutSeconds: 30, graceSeconds: 10, sweepSeconds: NEVER_AGAIN }
  const rig = await startRig({ ...timing, ...settings })
  onTestFinished(rig.stop)
  return rig
}

it('reconciles while one cluster floods it, and lets a quiet cluster go first', async () => {
  const POSTS = 9000
  const rig = await rigWith()
  const busy = await rig.addCluster('busy', undefined, STEPS)
  const quiet = await rig.addCluster('quiet', undefined, STEPS)
  await rig.startReplica({ isAlone: true })

  const statuses = []
  const flood = pLimit(32).map(names(POSTS), async (name) =>
    statuses.push(await hintFor(busy, name)),
  )
  await until(() => statuses.length > POSTS / 3, 400)
  await hintFor(quiet, 'web')
  const [hinted, began] = [rig.tally.runs.length, Date.now()]
  await until(() => quiet.runs()[0], 300)
  const overtakers = rig.tally.runs.indexOf(quiet.runs()[0]) - hinted
  const [postedMeanwhile, waitedMs] = [statuses.length, Date.now() - began]
  await flood
  const duringIntake = busy.runs().length
  console.log({ duringIntake, overtakers, postedMeanwhile, waitedMs })

  expect(new Set(statuses)).toEqual(new Set([202]))
  expect(postedMeanwhile).toBeLessThan(POSTS)
  // A few rounds of the 40 that the busy cluster has under way, of the thousands that wait.
  expect(overtakers).toBeLessThan(400)
  expect(duringIntake).toBeGreaterThan(100)
  expect(rig.tally.errors).toEqual([])
})

it('wakes each server once for many hints about one Image, and again when it changes', async () => {
  const [SERVERS, HINTS] = [100, 40]
  const rig = await rigWith({ mode: 'beside' })
  const cluster = await rig.addCluster('crowd', undefined, STEPS)
  await pLimit(8).map(names(SERVERS), cluster.addServer)
  const declare = async (labels) => {
    const download = { url: 'https://mirror.example/disk' }
    const resource = { content: { diskFormat: 'raw', download } }
    const metadata = { namespace: cluster.name, name: 'disk', labels }
    return (await arrange(rig.admin, imageManifest(metadata, { resource })))[0]
  }
  const image = await declare({})
  await rig.startReplica({ isAlone: true })
  const reconciled = () => cluster.runs().filter(({ phase }) => phase === 'Skipped').length
  // The sweep's reconcile of each.
  await until(() => reconciled() >= SERVERS, 300)

  let fanOuts = 0
  cluster.proxy.trouble = ({ path }) => {
    if (/\/openstackservers(\?|$)/.test(path)) fanOuts++
  }
  for (let sent = 0; sent < HINTS; sent++) await Promise.all([cluster.hint(image), sleep(250)])
  // The queue is first in, first out, so this ends with the last that was sent before it.
  await until(() => reconciled() >= 2 * SERVERS, 300)
  await hintFor(cluster, 'marker')
  await until(() => cluster.runs().some(({ key }) => key.endsWith('marker')), 300)
  const runs = reconciled() - SERVERS - 1
  console.log({ fanOuts, runs })
  expect(fanOuts).toBe(1)
  // One each, but for those that a busy machine makes retry.
  expect(runs).toBeLessThan(2 * SERVERS)

  await cluster.hint(await declare({ edit: '1' }))
  await until(() => reconciled() >= 3 * SERVERS, 300)
  expect(fanOuts).toBe(2)
  expect(rig.tally.errors).toEqual([])
})

it('finishes the creates that a kill cut short when their leases expire, with no later sweep', async () => {
  const SERVERS = 100
  const rig = await rigWith()
  const cloud = await startCloudSimulator()
  onTestFinished(cloud.stop)
  const cluster = await rig.addCluster('killed', cloud, STEPS)
  await pLimit(8).map(names(SERVERS), cluster.addServer)
  const create = { method: 'POST', path: '/servers' }
  const unanswered = cloud.inject({ ...create, effect: 'hang', when: 'after', skip: 20, times: 24 })
  const first = await rig.startReplica({ isAlone: true })
  await until(() => unanswered.hits === 24, 400)
  await first.kill()

  await rig.startReplica({ isAlone: true })
  const leases = (await cluster.phases()).filter(({ lease }) => lease?.until > Date.now())
  expect(leases).not.toEqual([])
  const unfinished = async () =>
    (await cluster.phases())
      .filter(({ phase }) => phase !== 'Available')
      .map(({ name, reason }) => `${name} ${reason}`)
  await expect.poll(unfinished, { interval: 2000, timeout: 300_000 }).toEqual([])
  expect(cloud.inventory().servers.toSorted()).toEqual(names(SERVERS).toSorted())
  expect(rig.tally.errors).toEqual([])
})
