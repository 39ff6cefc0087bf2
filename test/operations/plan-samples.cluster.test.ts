// The demo's scenes are played one reconcile at a time. Each is planned first, under a read-only account.
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import app from '../../lib/app.ts'
import { NOT_YET_KNOWN } from '../../lib/base/write.ts'
import { kinds } from '../../lib/clients/kube/kinds.ts'
import { refOf } from '../../lib/clients/kube/objects.ts'
import { scenesFor } from '../../lib/demo/cast.ts'
import { standInsOf } from '../../lib/demo/stage.ts'
import { startWorld, type World } from '../../lib/demo/world.ts'
import { stepNamed } from '../../lib/engine/contract/description.ts'
import { listTargets } from '../../lib/operations/fleet/targets.ts'
import { testClock } from '../../lib/testing/clock.ts'
import { createHarness } from '../../lib/testing/harness.ts'
import { honouringBindings } from '../steps/grant-cvo-metrics/honouring.ts'
import { apiWrites, cloudWrites, planOf, withUnknowns } from './plans.ts'

const MOST_ROUNDS = 30
const scenes = scenesFor(app.steps.map(({ name }) => name))
/** Each reconcile, with the plan before it. */
const played = []
const writesOfPlans = []
let world: World

/** With those that other steps have made. */
const targetsOf = async ({ scene, real }) =>
  (await listTargets(world.kube, real.step, scene.settings)).map(refOf)

const planFor = ({ scene, real, reader }, target) =>
  planOf(reader, target, real.cluster.steps[scene.step])

async function countWritesOfPlans(players) {
  const count = async () => (await apiWrites(world.apiServer)) + cloudWrites(world.cloud)
  const before = await count()
  for (const player of players)
    for (const target of await targetsOf(player)) await planFor(player, target)
  writesOfPlans.push((await count()) - before)
}

async function playUntilSettled(players, stage) {
  for (let round = 0; round < MOST_ROUNDS; round++) {
    // Reading the server's metrics is slow.
    if (round === 0 || (stage === 'create' && round < 3)) await countWritesOfPlans(players)
    let isQuiet = true
    for (const player of players) {
      const { scene, real } = player
      for (const target of await targetsOf(player)) {
        const planned = await planFor(player, target)
        const { report, phase, writes } = await real.reconcile(
          target,
          honouringBindings(world.kube),
        )
        played.push({ step: scene.step, stage, planned, report })
        isQuiet &&= phase !== 'Progressing' && writes.length === 0
      }
    }
    if (isQuiet) return
    for (const standIn of standInsOf(scenes)) await standIn.tick(world.kube)
    players[0].real.clock.advance(2)
  }
  throw new Error(`The scenes do not settle at the stage "${stage}".`)
}

beforeAll(async () => {
  world = await startWorld()
  for (const scene of scenes) await scene.arrange(world)
  const clock = testClock()
  const players = []
  for (const scene of scenes) {
    const as = (mode) =>
      createHarness(world.apiServer, app, stepNamed(app, scene.step), {
        ...scene.settings,
        mode,
        clock,
      })
    players.push({ scene, real: await as(scene.settings.mode), reader: await as('observe') })
  }
  await playUntilSettled(players, 'create')
  for (const { scene } of players) await scene.drift.introduce(world.kube)
  await playUntilSettled(players, 'drift')
  for (const { scene, real } of players)
    for (const target of scene.targets) await real.delete(target)
  // As Cluster API would. A bastion waits for it.
  for (const each of await world.kube.list(kinds.capiMachine))
    await world.kube.delete(kinds.capiMachine, each)
  await playUntilSettled(players, 'delete')
}, 600_000)

afterAll(() => world?.stop())

const of = (step, stage) =>
  played.filter((each) => each.step === step && (!stage || each.stage === stage))
const wordsOf = (step, stage) =>
  of(step, stage).map(({ planned: { changes, outcome } }) =>
    [
      ...changes.flatMap(({ verb, resource, diff }) => [`${verb} ${resource}`, ...diff]),
      ...(outcome.afterwards ?? []),
    ].join('\n'),
  )

it.each(app.steps.map(({ name }) => name))(
  'each plan of %s equals the reconcile that follows',
  (step) => {
    expect(of(step, 'create').at(-1).report.outcome.phase).toBe('Available')
    expect(of(step).flatMap(({ report }) => report.changes)).not.toEqual([])
    for (const { planned, report } of of(step)) {
      const made = report.changes.map(({ verb, resource, diff }) => ({ verb, resource, diff }))
      expect(made, planned.outcome.message).toEqual(planned.changes.map(withUnknowns))
    }
  },
)

it("no plan causes a write, by the API server's count and the cloud's", async () => {
  expect(writesOfPlans).toEqual([0, 0, 0, 0, 0])
  expect(await apiWrites(world.apiServer)).toBeGreaterThan(100)
  expect(cloudWrites(world.cloud)).toBeGreaterThan(10)
})

it('no plan and no change shows a secret', () => {
  const shown = JSON.stringify(played.map(({ planned, report }) => [planned, report.changes]))
  const { password, applicationCredential } = world.cloud.account
  for (const secret of [password, applicationCredential.secret, '#cloud-config']) {
    expect(shown).not.toContain(secret)
    expect(shown).not.toContain(Buffer.from(secret).toString('base64').slice(0, 12))
  }
  expect(shown).not.toMatch(/user_data|"auths"|PRIVATE KEY/)
})

describe('a plan names', () => {
  it("a new server's port and instance, with flavor and image", () => {
    expect(wordsOf('ensure-server', 'create')).toContainEqual(
      expect.stringMatching(
        new RegExp(
          `create port web-0\n.*create instance web\n\\+ flavor: \\S+\n\\+ image: rhcos-.*port: ${NOT_YET_KNOWN}`,
          's',
        ),
      ),
    )
  })

  it("a control-plane machine's member, when it joins and when it leaves", () => {
    expect(wordsOf('ensure-machine', 'create')).toContainEqual(
      expect.stringMatching(
        /^patch OpenStackMachine \S+\n\+ spec.providerID: \S+\ncreate member \S+-6443-harbor-control-plane-0\n.*protocol_port: 6443$/s,
      ),
    )
    expect(wordsOf('ensure-machine', 'delete')).toContainEqual(
      expect.stringMatching(/^delete member \S+-6443-harbor-control-plane-0\n- id: /),
    )
  })

  it("an Image's download and upload", () => {
    expect(wordsOf('import-image', 'create')[0]).toMatch(
      /create Glance image .*upload Glance image \S+\n\+ download:\n\+ +from: 127.0.0.1:\d+\n\+ +sha256: /s,
    )
  })

  it('what a deletion takes, before the wait and after it', () => {
    expect(wordsOf('ensure-server', 'delete')).toContainEqual(
      expect.stringMatching(/^delete instance web\n- id: \S+\ndelete port web-0$/),
    )
    expect(wordsOf('import-image', 'delete')).toContainEqual(
      expect.stringMatching(/^delete Glance image/),
    )
  })
})
