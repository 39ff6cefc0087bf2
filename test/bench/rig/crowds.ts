import { readFile, writeFile } from 'node:fs/promises'
import { parse } from 'yaml'
import { openStackServer } from '../../../lib/demo/scenes/ensure-server.ts'
import { recordRef } from '../../../lib/engine/record.ts'
import type { Bench } from '../row.ts'
import { eachOf, numbered } from '../sampling.ts'
import { RECORDS } from './bare-kube.ts'
import { clusterWithCloud, NAMESPACE as namespace } from './lab.ts'
import { stageFor, startPawl } from './pawl.ts'
import { serversIn } from './servers.ts'

const step = 'ensure-server'
/** So short, that a pack waits a second at most. */
export const RESYNC_SECONDS = 12

/**
 * A cluster of servers that have not opted in, and so are settled as `Skipped`. pawl writes the
 * first one's record, and the rest get copies, which takes a fraction of the time.
 */
async function crowd(bench: Bench, count: number) {
  const cluster = await clusterWithCloud(bench)
  const stage = await stageFor(cluster, step, 'beside')
  const config = parse(await readFile(stage.configPath, 'utf8'))
  const timing = { sweepSeconds: 1, resyncSeconds: RESYNC_SECONDS }
  await writeFile(stage.configPath, JSON.stringify({ ...config, ...timing }))
  const pawl = await startPawl(bench, stage)
  const create = (name: string) =>
    cluster.call('POST', serversIn(namespace), openStackServer({ namespace, name }))
  const recordName = (name: string) => recordRef('pawl', { step, namespace, name }).name

  const [first, ...others] = numbered(count, 'server')
  await pawl.post([await create(first)])
  await pawl.idle()
  const { metadata, spec, status, ...type } = await cluster.call(
    'GET',
    `${RECORDS}/${recordName(first)}`,
  )
  await eachOf(others, 16, async (name) => {
    const { uid } = (await create(name)).metadata
    await cluster.call('POST', RECORDS, {
      ...type,
      metadata: { name: recordName(name), labels: metadata.labels },
      spec: { ...spec, name, target: `${namespace}/${name}` },
      status: { ...status, target: { ...status.target, uid } },
    })
  })
  return { cluster, stage, pawl, count, label: count.toLocaleString('en') }
}

export async function crowds(bench: Bench) {
  const count = bench.scaled(1000)
  return { small: await crowd(bench, count), large: await crowd(bench, count * 10) }
}
