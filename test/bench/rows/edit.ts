import { setTimeout as sleep } from 'node:timers/promises'
import { startCluster } from '../rig/bare-kube.ts'
import { stageFor, startForwarder, startPawl } from '../rig/pawl.ts'
import { controlPlanes, isRepaired, pathOf, REPAIR, SETS } from '../rig/sets.ts'
import type { Row } from '../row.ts'
import { interleave, quantile, secondsFor } from '../sampling.ts'

/** pawl acts only on sets named `cluster`, so the baseline gets namesakes of its own. */
const BARE = 'bare'
const PAUSE_MS = 25

export const row: Row = {
  name: 'edit',
  async measure(bench) {
    const cluster = await startCluster(bench)
    const planes = await controlPlanes(cluster, bench.scaled(50), ['cluster', BARE])
    const stage = await stageFor(cluster, 'clear-cpms-az', 'beside')
    const pawl = await startPawl(bench, stage)
    await startForwarder(bench, stage, pawl.eventsUrl())
    await pawl.idle()

    const patched = new Map()
    const bareWatch = await cluster.watch(SETS, { fieldSelector: `metadata.name=${BARE}` })
    bareWatch.onChange(({ object: set }) => {
      const { uid, generation } = set.metadata
      if (isRepaired(set) || patched.get(uid) === generation) return
      patched.set(uid, generation)
      return cluster.call('PATCH', pathOf(set.metadata), REPAIR)
    })

    const watch = await cluster.watch(SETS)
    const editEach = (name: string) => async () => {
      const latencies = []
      for (const { namespace } of planes.refs) {
        const isDone = (set) => set.metadata.namespace === namespace && isRepaired(set)
        const repaired = watch.until(isDone)
        const drifting = planes.drift({ namespace, name })
        latencies.push(1000 * (await secondsFor(() => repaired)))
        await drifting
        await planes.report(await cluster.call('GET', pathOf({ namespace, name })))
        await sleep(PAUSE_MS)
      }
      await pawl.idle()
      await planes.forgetRepairs()
      return latencies
    }
    const samples = await interleave(bench.runs, {
      bare: editEach(BARE),
      pawl: editEach('cluster'),
    })
    const at = (share: number) => ({
      title: `An edit, through the forwarder, to its repair (p${share * 100} of ${planes.refs.length} edits)`,
      unit: 'ms',
      pawl: samples.pawl.map((run) => quantile(run, share)),
      baseline: {
        is: 'a bare watch that patches',
        values: samples.bare.map((run) => quantile(run, share)),
      },
    })
    return { measures: [{ ...at(0.5), mostRatio: 10 }, at(0.99)] }
  },
}
