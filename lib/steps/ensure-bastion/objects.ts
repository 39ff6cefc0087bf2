import * as z from 'zod'
import { clusterSpec, clusterStatus, openStackCluster } from '../shared/delegation/cluster.ts'
import { machineSpec } from '../shared/delegation/machine-spec.ts'

const text = z.string().optional()

const bastionSpec = z.object({
  enabled: z.boolean().default(true),
  availabilityZone: text,
  floatingIP: text,
  spec: machineSpec.optional(),
})

const bastionStatus = z.looseObject({
  id: text,
  name: text,
  sshKeyName: text,
  state: text,
  ip: text,
  floatingIP: text,
})

export const bastionCluster = openStackCluster.extend({
  spec: clusterSpec.extend({ bastion: bastionSpec.optional() }),
  status: clusterStatus.extend({ bastion: bastionStatus.optional() }).prefault({}),
})

export type BastionStatus = z.infer<typeof bastionStatus>
export type BastionCluster = z.infer<typeof bastionCluster>
