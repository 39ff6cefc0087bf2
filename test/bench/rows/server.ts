import { FEWEST_CALLS, serverLab } from '../rig/servers.ts'
import type { Row } from '../row.ts'
import { pluck } from '../sampling.ts'

export const row: Row = {
  name: 'server',
  needsCloud: true,
  fixture: serverLab,
  async measure(_bench, { compare }) {
    const { script, pawl } = await compare({})
    const timed = (title: string, key: string, mostRatio: number, ratio: number) => ({
      title,
      unit: 's',
      pawl: pluck(pawl, key),
      baseline: { is: FEWEST_CALLS, values: pluck(script, key) },
      mostRatio,
      peer: { name: 'CAPO', ratio },
    })
    const counted = (title: string, key: string, most: number, figure: string) => ({
      title,
      unit: 'calls',
      pawl: pluck(pawl, key),
      most,
      peer: { name: 'CAPO', figure },
    })
    return {
      measures: [
        timed('One server, created to Available', 'create', 1.6, 3.3),
        timed('One server, deleted to gone', 'remove', 2.5, 10),
        counted('OpenStack calls for one create, warm', 'createCalls', 18, '46'),
        counted('OpenStack calls for one delete, warm', 'removeCalls', 10, '13'),
      ],
    }
  },
}
