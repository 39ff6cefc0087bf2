import * as z from 'zod'
import { serverSpec } from '../capo/server.ts'

const text = z.string().optional()

/** The spec of an OpenStackMachine or of a bastion, at v1beta1 or v1beta2. */
export const machineSpec = serverSpec
  .omit({ availabilityZone: true, userDataRef: true })
  .partial({ identityRef: true, ports: true })
  .extend({
    /** v1beta1 has a name here, and `flavorID` beside it. */
    flavor: z
      .union([z.string(), z.object({ id: text, filter: z.object({ name: text }).optional() })])
      .optional(),
    providerID: text,
  })

export type MachineSpec = z.infer<typeof machineSpec>
