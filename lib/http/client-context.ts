import type { Clock } from '../base/clock.ts'
import type { Redactor } from '../base/redactor.ts'
import type { Gate } from '../base/write.ts'
import type { Http } from './client.ts'

/** What a cloud or registry client needs from the run that uses it. A step's context is one. */
export interface ClientContext {
  /** Its name in the fleet. Runs share reads, and wait for each other's, only within one cluster. */
  cluster: string
  /** Bound to the run's deadline and to the cluster's destination policy. */
  http: Http
  gate: Gate
  /** A client MUST add each password and token that it reads or is given. */
  redactor: Redactor
  clock: Clock
}
