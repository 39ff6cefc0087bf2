import type { App } from '../../engine/contract/app.ts'
import type { Step } from '../../engine/contract/step.ts'
import { functionSeconds, SWEEP_QUEUE, SWEEP_SECONDS } from '../../engine/limits.ts'
import type { FleetConfig } from './schema.ts'

/** SQS's most for one receive. */
export const FULL_BATCH = 10
/** docs/performance.md has the figures behind these sizes. */
const MEMORY_MB = 256
/** A step with a longer time limit does bulk work. It gets a whole CPU, and no company. */
const BULK = { fromSeconds: 300, memoryMb: 1769, batchSize: 1 }
const LEAST_CONCURRENCY = 10
/** By the cost model, one invocation at once carries over twice as many that are busy. */
const CLUSTERS_AN_INVOCATION = 25

/** What consumes one queue. */
export interface WorkerSize {
  /** A step, or `sweep`. */
  name: string
  /** Its time limit, which allows for the longest that any cluster gives the step. */
  seconds: number
  batchSize: number
  memoryMb: number
}

export function stepSize(
  app: App,
  config: FleetConfig,
  { name, timeoutSeconds }: Step,
): WorkerSize {
  const limits = Object.values(config.clusters).flatMap(({ steps }) => {
    const settings = steps[name]
    return settings ? (settings.timeoutSeconds ?? timeoutSeconds) : []
  })
  const usual =
    timeoutSeconds > BULK.fromSeconds ? BULK : { memoryMb: MEMORY_MB, batchSize: FULL_BATCH }
  const { memoryMb = usual.memoryMb, batchSize = usual.batchSize } = {
    ...app.sizes?.[name],
    ...config.deploy?.functions[name],
  }
  const seconds = functionSeconds(limits.length > 0 ? Math.max(...limits) : timeoutSeconds)
  return { name, seconds, memoryMb, batchSize }
}

export function sweepSize({ deploy }: FleetConfig): WorkerSize {
  const memoryMb = deploy?.functions[SWEEP_QUEUE]?.memoryMb ?? MEMORY_MB
  return { name: SWEEP_QUEUE, seconds: functionSeconds(SWEEP_SECONDS), memoryMb, batchSize: 1 }
}

export function usualConcurrency({ clusters }: { clusters: object }): number {
  const needed = Math.ceil(Object.keys(clusters).length / CLUSTERS_AN_INVOCATION)
  return Math.max(needed, LEAST_CONCURRENCY)
}
