import { expect, it } from 'vitest'
import { notServing, unfinishedRollout } from '../../../lib/steps/shared/rollout.ts'

const STALLED = [{ type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' }]

const deployment = (status, replicas = 1) => ({
  metadata: { namespace: 'a', name: 'b', generation: 2 },
  spec: { replicas },
  status: {
    observedGeneration: 2,
    replicas,
    updatedReplicas: replicas,
    availableReplicas: replicas,
    conditions: [],
    ...status,
  },
})

it.each([
  ['complete', {}, undefined],
  ['not yet seen', { observedGeneration: 1 }, 'Progressing'],
  ['an old pod still runs', { replicas: 2 }, 'Progressing'],
  ['only the old pod runs', { updatedReplicas: 0 }, 'Progressing'],
  ['the new pod is not ready', { availableReplicas: 0 }, 'Progressing'],
  ['past its deadline', { replicas: 2, conditions: STALLED }, 'RolloutStalled'],
  ['an older one was late', { observedGeneration: 1, conditions: STALLED }, 'Progressing'],
])('judges a rollout: %s', (_title, status, reason) => {
  expect(notServing(deployment(status))?.reason).toBe(reason)
})

it('holds that a Deployment with no replicas has rolled out, but does not serve', () => {
  expect(unfinishedRollout(deployment({}, 0))).toBeUndefined()
  expect(notServing(deployment({}, 0))).toMatchObject({ phase: 'Blocked', reason: 'ScaledToZero' })
})
