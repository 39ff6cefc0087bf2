import * as z from 'zod'
import { capoOperations, childServer, isPawls, unpauseCapo } from '../shared/capo/operations.ts'
import type { Operations } from '../shared/operations.ts'
import { MACHINE_FINALIZER } from './objects.ts'

const addressed = z.object({
  status: z.object({ addresses: z.array(z.object({ type: z.string(), address: z.string() })) }),
})

export const operations: Operations = {
  ...capoOperations,

  relatives: (machine, kube) => childServer(machine, machine.metadata.name, kube),

  marks: async (machine, release) =>
    release.orphan && isPawls(machine)
      ? [{ type: 'finalizer', name: MACHINE_FINALIZER }]
      : unpauseCapo(machine, release),

  async made(machine) {
    const addresses = isPawls(machine) ? addressed.safeParse(machine).data?.status.addresses : []
    return (addresses ?? []).flatMap(({ type, address }) =>
      type === 'ExternalIP' ? `floating IP ${address}` : [],
    )
  },
}
