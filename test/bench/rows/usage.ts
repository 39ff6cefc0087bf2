import app from '../../../lib/app.ts'
import { silentLogger } from '../../../lib/base/log.ts'
import { WEB } from '../../../lib/demo/scenes/ensure-server.ts'
import { DEMO_CLUSTER } from '../../../lib/demo/stage.ts'
import { isSettled } from '../../../lib/engine/outcome.ts'
import { sweepEnvelope } from '../../../lib/engine/sweep/message.ts'
import { createSweepWorker } from '../../../lib/engine/sweep/sweep.ts'
import { openFileDirectory } from '../../../lib/runtime/config/directory.ts'
import { rounded } from '../results.ts'
import { RECORDS } from '../rig/bare-kube.ts'
import { startForwarder } from '../rig/pawl.ts'
import { declaredServers } from '../rig/servers.ts'
import { eventOf, hintEvent, settledDemo } from '../rig/settled-demo.ts'
import type { Row } from '../row.ts'
import { interleave, median, numbered, pluck, sum } from '../sampling.ts'

const OBJECTS = 100
const BUILD_SECONDS = 2
/** The least invocations in one sample, since the system's CPU clock is coarse. */
const REPEATS = 10

/** A server's changes concern its machine too, should it have one. */
const IN_A_LIFE = ['ensure-server', 'ensure-machine', 'webhook']

/** Those of one resync period. */
const SWEEPS = Array.from({ length: 12 }, (_, round) =>
  sweepEnvelope({ cluster: DEMO_CLUSTER, round, everySeconds: 300 }),
)

/** The messages that they send. From the queue, each could be had only after its delay. */
async function sentBySweeps(configPath: string) {
  const sent = []
  const queue = { send: async (envelopes) => void sent.push(...envelopes) }
  const sweep = createSweepWorker({
    fleet: await openFileDirectory(configPath, { app, env: {} }),
    engine: { app, queue, clock: Date, log: silentLogger, random: Math.random },
    packsResyncs: true,
  })
  for (const { body } of SWEEPS) {
    await sweep([{ id: '', body: JSON.stringify(body), receiveCount: 1 }], Date.now() + 120_000)
  }
  return sent
}

/** What each of these functions uses over some work. */
async function usedBy(workers, sqsHost: string, work: () => Promise<unknown>) {
  const totalsOf = async (worker) => {
    const { calls, ...usage } = await worker.usage()
    return { ...usage, calls: sum(Object.values(calls)), sends: calls[sqsHost] ?? 0 }
  }
  const before = await Promise.all(workers.map(totalsOf))
  await work()
  return (await Promise.all(workers.map(totalsOf))).map((after, index) =>
    Object.entries(after).map(([key, total]) => [key, total - before[index][key]]),
  )
}

/** The median of each quantity, for one of `count` like pieces of work. */
function typical(samples, count = 1) {
  const all = samples.map(Object.fromEntries)
  return Object.fromEntries(
    Object.keys(all[0]).map((key) => [key, rounded(median(pluck(all, key)) / count)]),
  )
}

/** What the cost model is computed from. It has no limit of its own. */
export const row: Row = {
  name: 'usage',
  fixture: settledDemo,
  async measure(bench, { cluster, pawl, alone }) {
    const { stage } = pawl
    const [sqsHost] = pawl.awsHosts
    const readKeys = async () =>
      (await cluster.call('GET', RECORDS)).items.map(({ spec }) => ({
        ...spec,
        cluster: DEMO_CLUSTER,
      }))

    const living = await Promise.all(IN_A_LIFE.map(pawl.setApart))
    await Promise.all(living.map((worker) => worker.countCalls()))
    const forwarder = await startForwarder(bench, stage, pawl.eventsUrl())
    const servers = await declaredServers(cluster, WEB.namespace)
    await servers.create(numbered(bench.scaled(OBJECTS - (await readKeys()).length), 'worker'))
    await pawl.idle()
    cluster.cloud.settings.durations.serverBuild = BUILD_SECONDS * 1000
    async function live() {
      await servers.create(['passing'])
      await servers.remove(['passing'])
      await pawl.idle()
    }
    const { lives } = await interleave(bench.runs, { lives: () => usedBy(living, sqsHost, live) })
    const life = Object.fromEntries(
      IN_A_LIFE.map((name, index) => [
        name,
        { ...typical(pluck(lives, index)), peakMb: rounded(living[index].peakMb()) },
      ]),
    )
    await forwarder.stop()

    /** A warm function's use for one event, when the events come one by one. */
    async function perEvent(name: string, events: object[]) {
      const worker = await alone(name)
      await worker.countCalls()
      const sample = Array(Math.ceil(REPEATS / events.length))
        .fill(events)
        .flat()
      async function invokeSome() {
        for (const event of sample) await worker.invoke(event)
      }
      await invokeSome()
      const { used } = await interleave(bench.runs, {
        used: () => usedBy([worker], sqsHost, invokeSome),
      })
      const peakMb = rounded(worker.peakMb())
      await worker.stop()
      return { ...typical(used.flat(), sample.length), peakMb }
    }
    const keys = (await readKeys()).filter(({ name }) => name !== 'passing')
    const [looks, resyncs] = [{}, {}]
    const unsettled = []
    pawl.logs.on('run', (entry) => isSettled(entry.phase) || unsettled.push(entry))
    const names = stage.steps.map(({ step }) => step.name)
    for (const name of names) {
      const own = keys.filter(({ step }) => step === name)
      const hints = own.slice(0, REPEATS).map((key) => hintEvent(key))
      looks[name] = { objects: own.length, ...(await perEvent(name, hints)) }
    }
    const sent = await sentBySweeps(stage.configPath)
    for (const name of names) {
      const messages = sent.filter(({ queue }) => queue === name)
      const covered = sum(messages.map(({ body }) => 1 + (body.also?.length ?? 0)))
      const { objects } = looks[name]
      if (covered !== objects) throw new Error(`${name} got ${covered} resyncs for ${objects}.`)
      const events = messages.map((message) => eventOf(message))
      resyncs[name] = { messages: events.length, ...(await perEvent(name, events)) }
    }
    if (unsettled.length > 0) throw new Error(`A look logged ${JSON.stringify(unsettled[0])}`)
    const sweep = await perEvent(
      'sweep',
      SWEEPS.map((each) => eventOf(each)),
    )
    return { measures: [], detail: { looks, resyncs, sweep, life, buildSeconds: BUILD_SECONDS } }
  },
}
