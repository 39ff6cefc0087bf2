import { FEWEST_CALLS, serverLab } from '../rig/servers.ts'
import type { Row } from '../row.ts'
import { pluck } from '../sampling.ts'

export const row: Row = {
  name: 'server-volume',
  needsCloud: true,
  fixture: serverLab,
  async measure(_bench, { compare }) {
    const { script, pawl } = await compare({ fromVolume: true })
    const measure = {
      title: 'One server booting from a volume, created to Available',
      unit: 's',
      pawl: pluck(pawl, 'create'),
      baseline: { is: FEWEST_CALLS, values: pluck(script, 'create') },
      mostRatio: 1.6,
      peer: { name: 'CAPO', ratio: 3.5 },
    }
    return { measures: [measure] }
  },
}
