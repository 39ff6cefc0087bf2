import type { LRUCache } from 'lru-cache'
import type { Logger } from '../base/log.ts'
import type { Envelope } from '../base/queue.ts'
import type { Redactor } from '../base/redactor.ts'
import type { Write } from '../base/write.ts'
import type { KubeObject } from '../clients/kube/objects.ts'
import type { Change } from './changes/change.ts'
import type { Made } from './changes/history.ts'
import type { Step } from './contract/step.ts'
import type { Cluster, Engine } from './engine.ts'
import type { Key } from './message.ts'
import type { Outcome } from './outcome.ts'
import type { Reconciliation, SecretRead } from './record.ts'
import type { RecordStore } from './record-store.ts'
import type { StepSettings } from './settings.ts'
import type { SlowStart } from './slow-start.ts'
import type { Trigger } from './trigger.ts'

export interface ReconcileRequest {
  step: Step
  cluster: Cluster
  settings: StepSettings
  key: Key
  trigger: Trigger
  /** When the process itself will be stopped, in epoch milliseconds. */
  hardDeadline?: number | undefined
  /** Observe mode with no record and no message. */
  dryRun?: boolean | undefined
  /** By key: the record's version when this process last began a reconcile. It is only a cache. */
  begunAt?: LRUCache<string, string> | undefined
  /** Is told of a first try's read of the record. */
  slowStart?: SlowStart | undefined
}

/** A request that is being served. */
export interface Attempt extends ReconcileRequest {
  id: string
  engine: Engine
  /** For the step, in epoch milliseconds. */
  deadline: number
  log: Logger
  redactor: Redactor
  records: RecordStore
  /** The attempt's first call. */
  readRecord(): Promise<Reconciliation | undefined>
  readTarget(): Promise<KubeObject | undefined>
  /** What has passed the gate. It is kept here, so that it outlasts a record that cannot be stored. */
  writes: Write[]
  /** Those of them that are no bookkeeping. */
  changes: Made[]
  /** By namespace and name. */
  secretsRead: Map<string, SecretRead>
}

/** What it takes to run a step's code. A plan has no more than this. */
export type StepCall = Pick<
  Attempt,
  | 'step'
  | 'cluster'
  | 'settings'
  | 'key'
  | 'deadline'
  | 'log'
  | 'redactor'
  | 'secretsRead'
  | 'changes'
> & { engine: Pick<Engine, 'app' | 'clock' | 'cancel'> }

/** What came of one request. */
export interface Report {
  key: Key
  /**
   * `reconciled`: there is an outcome. `leased`: another reconcile has the key. `conflict`: the
   * record changed under this one. `dropped`: a duplicate, or a message that must wait for the backoff.
   */
  disposition: 'reconciled' | 'leased' | 'conflict' | 'dropped'
  /** The messages that follow. */
  next: Envelope[]
  outcome?: Outcome
  /** What passed the gate, in order. */
  writes: Write[]
  changes: Change[]
  /** The change that observe mode stopped at. */
  withheld?: Write | undefined
  /** For a dry run: the same, as people are shown it. */
  preview?: Change | undefined
  /** Absent when the outcome calls for no requeue. */
  requeueAfterSeconds?: number | undefined
  /** Whether a hint was dropped during this reconcile's lease. */
  wasHinted?: boolean
  /** Given when this reconcile made the object Available. */
  secondsToAvailable?: number | undefined
  /** False if the record was out of reach, so that nothing was stored. */
  reachedRecord: boolean
  durationMs: number
}

/** The part of a report that the protocol decides. */
export type Decision = Omit<Report, 'key' | 'writes' | 'changes' | 'reachedRecord' | 'durationMs'>
