import { FEWEST_CALLS, serverLab } from '../rig/servers.ts'
import type { Row } from '../row.ts'
import { pluck } from '../sampling.ts'

export const row: Row = {
  name: 'servers',
  needsCloud: true,
  fixture: serverLab,
  async measure({ scaled }, { compare }) {
    const count = scaled(20)
    const { script, pawl } = await compare({ count })
    const timed = (what: string, key: string, ratio: number) => ({
      title: `${count} servers at once, ${what}`,
      unit: 's',
      pawl: pluck(pawl, key),
      baseline: { is: FEWEST_CALLS, values: pluck(script, key) },
      peer: { name: 'CAPO', ratio },
    })
    return {
      measures: [
        { ...timed('created to Available', 'create', 1.3), mostRatio: 1.2 },
        timed('deleted to gone', 'remove', 1.6),
      ],
      detail: { createCalls: pluck(pawl, 'createCalls'), removeCalls: pluck(pawl, 'removeCalls') },
    }
  },
}
