import { once } from 'node:events'
import { DEMO_CLUSTER } from '../../../lib/demo/stage.ts'
import { isResyncRound } from '../../../lib/engine/sweep/due.ts'
import { crowds, RESYNC_SECONDS } from '../rig/crowds.ts'
import type { Row } from '../row.ts'
import { interleave, PATIENCE_MS, pluck } from '../sampling.ts'

const WRITABLE = ['reconciliations', 'openstackservers', 'events']

const ROUNDS = 12
/** One in which a quarter of the objects come up. In the next, none does. */
const RESYNC_ROUND = [...Array(ROUNDS).keys()].find((round) =>
  isResyncRound({ uid: '' }, { cluster: DEMO_CLUSTER, round, rounds: ROUNDS }),
)

/** One sweep, and the looks at the slice that it enqueues. */
async function sweepOnce({ pawl, count }, sweeper, round: number) {
  const logged = once(pawl.logs, 'sweep', { signal: AbortSignal.timeout(PATIENCE_MS) })
  // As the schedule does, which also warms the function's SQS client.
  const everySeconds = RESYNC_SECONDS / ROUNDS
  await sweeper.invoke({ time: new Date(round * everySeconds * 1000).toISOString(), everySeconds })
  const [report] = await logged
  if (report.targets !== count) throw new Error(`The sweep logged ${JSON.stringify(report)}`)
  await pawl.idle()
  return report
}

/** The second sweep is timed, since a cold start would hide how the time grows. */
async function sample(crowd) {
  const sweeper = await crowd.pawl.setApart('sweep')
  const before = await crowd.cluster.countWrites(WRITABLE)
  if (before < crowd.count) throw new Error('The API server does not count writes.')
  await sweepOnce(crowd, sweeper, RESYNC_ROUND + 1)
  const { durationMs, enqueued } = await sweepOnce(crowd, sweeper, RESYNC_ROUND)
  if (enqueued === 0) throw new Error('The sweep enqueued no resync.')
  const writes = (await crowd.cluster.countWrites(WRITABLE)) - before
  return { durationMs, enqueued, writes, peakMb: sweeper.peakMb() }
}

export const row: Row = {
  name: 'sweep',
  fixture: crowds,
  async measure({ runs }, { small, large }) {
    const { few, many } = await interleave(runs, {
      few: () => sample(small),
      many: () => sample(large),
    })
    const title = `Sweep of ${large.label} settled objects`
    const compared = (what: string, unit: string, key: string, mostRatio: number) => ({
      title: `${title}: ${what}`,
      unit,
      pawl: pluck(many, key),
      baseline: { is: `the sweep of ${small.label}`, values: pluck(few, key) },
      mostRatio,
    })
    const writes = pluck(many, 'writes')
    return {
      measures: [
        compared('time', 'ms', 'durationMs', 12),
        compared('peak memory', 'MB', 'peakMb', 2),
        {
          title: `${title}: writes, in the worst run`,
          unit: 'writes',
          pawl: [Math.max(...writes)],
          most: 0,
        },
      ],
      detail: { objects: large.count, enqueued: pluck(many, 'enqueued') },
    }
  },
}
