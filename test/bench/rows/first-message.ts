import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { packagePath } from '../../../lib/base/package-root.ts'
import { DEMO_CLUSTER } from '../../../lib/demo/stage.ts'
import { recordRef } from '../../../lib/engine/record.ts'
import { sweepEnvelope } from '../../../lib/engine/sweep/message.ts'
import { toUrlEvent } from '../../../lib/testing/aws/bundled.ts'
import { slowestOf } from '../results.ts'
import { RECORDS } from '../rig/bare-kube.ts'
import { plainBundle } from '../rig/plain-bundle.ts'
import { eventOf, hintEvent, settledDemo } from '../rig/settled-demo.ts'
import type { Row } from '../row.ts'
import { interleave, PATIENCE_MS } from '../sampling.ts'

export const row: Row = {
  name: 'first-message',
  repeats: 3,
  fixture: settledDemo,
  async measure(bench, { cluster, pawl, keys, alone }) {
    /** The CPU of a new process, once it has handled the event and logged that all went well. */
    async function coldCpuMs(name: string, event: object, msg: string, isGood) {
      const cold = await alone(name)
      const logged = once(pawl.logs, msg, { signal: AbortSignal.timeout(PATIENCE_MS) })
      const [{ usage }, [entry]] = await Promise.all([cold.invoke(event), logged])
      await cold.stop()
      if (!isGood(entry)) throw new Error(`${name} logged ${JSON.stringify(entry)}`)
      return usage.cpuMs
    }
    // With another outcome on record, a run also writes and sends, so that every client is used.
    const look = (key) => async () => {
      const status = { phase: 'Progressing' }
      await cluster.call('PATCH', `${RECORDS}/${recordRef('pawl', key).name}`, { status })
      return coldCpuMs(key.step, hintEvent(key), 'run', ({ phase }) => phase === 'Available')
    }
    const sweep = eventOf(sweepEnvelope({ cluster: DEMO_CLUSTER, round: 0, everySeconds: 3600 }))
    const post = await toUrlEvent(
      new Request(pawl.eventsUrl(), {
        method: 'POST',
        headers: { authorization: `Bearer ${pawl.stage.token}` },
        body: readFileSync(packagePath('events', 'senders', 'forwarder.json')),
      }),
    )

    await pawl.idle()
    const { plain, ...functions } = await interleave(bench.runs, {
      plain: await plainBundle(bench),
      ...Object.fromEntries(keys.map((key) => [key.step, look(key)])),
      sweep: () => coldCpuMs('sweep', sweep, 'sweep', ({ enqueued }) => enqueued > 0),
      webhook: () => coldCpuMs('webhook', post, 'hints enqueued', ({ enqueued }) => enqueued > 0),
    })
    const { name, values, detail } = slowestOf(functions)
    const measure = {
      title: `CPU from a cold start to the first finished message (the slowest, ${name})`,
      unit: 'ms',
      pawl: values,
      baseline: { is: 'that plain bundle, only loaded', values: plain },
      mostRatio: 1,
    }
    return { measures: [measure], detail }
  },
}
