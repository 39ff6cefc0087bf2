import * as z from 'zod'
import { blocked, type Outcome } from '../../engine/outcome.ts'
import { formatRef } from '../../kube/kinds.ts'
import type { HostedCluster, NodePool } from './objects.ts'

const rfc3339 = z.iso.datetime({ offset: true })

/** The outcome for an object that HyperShift's `spec.pausedUntil` holds. Nonsense is no pause. */
export function pauseOf(object: NodePool | HostedCluster, now: number): Outcome | undefined {
  const { pausedUntil = '' } = object.spec
  const paused = (howLong: string): Outcome =>
    blocked(
      'Paused',
      `${object.kind} ${formatRef(object.metadata)} is paused${howLong}. Remove its spec.pausedUntil to go on.`,
    )
  if (pausedUntil === 'true' || pausedUntil === 'True') return paused('')
  const waitsUntil = rfc3339.safeParse(pausedUntil).success ? Date.parse(pausedUntil) : now
  return waitsUntil > now ? { ...paused(` until ${pausedUntil}`), waitsUntil } : undefined
}
