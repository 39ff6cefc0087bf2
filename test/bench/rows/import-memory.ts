import { declaredImports, serveDisk } from '../rig/images.ts'
import { clusterWithCloud } from '../rig/lab.ts'
import { stageFor, startForwarder, startPawl } from '../rig/pawl.ts'
import type { Row } from '../row.ts'
import { interleave } from '../sampling.ts'

export const row: Row = {
  name: 'import-memory',
  async measure(bench) {
    const cluster = await clusterWithCloud(bench)
    const stage = await stageFor(cluster, 'import-image', 'sole')
    const pawl = await startPawl(bench, stage)
    await startForwarder(bench, stage, pawl.eventsUrl())
    const timeImport = await declaredImports(cluster, cluster.cloud.cloudName)
    const peakOf = (disk) => async () => {
      const worker = await pawl.setApart('import-image')
      await timeImport('disk', disk)
      await pawl.idle()
      return worker.peakMb()
    }

    const mebibytes = bench.scaled(512)
    const { small, large } = await interleave(bench.runs, {
      small: peakOf(await serveDisk(bench, mebibytes)),
      large: peakOf(await serveDisk(bench, mebibytes * 10)),
    })
    const measure = {
      title: `Peak memory of an import of ${mebibytes * 10} MiB, into the simulated Glance`,
      unit: 'MB',
      pawl: large,
      baseline: { is: `the same with ${mebibytes} MiB`, values: small },
      mostRatio: 1.2,
      most: 160,
      peer: { name: 'ORC', figure: '44 MiB, at 512 MiB' },
    }
    return { measures: [measure] }
  },
}
