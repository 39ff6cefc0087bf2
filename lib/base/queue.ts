/** SQS's own limit on a message's delay. */
export const MAX_DELAY_SECONDS = 900

export interface Envelope {
  /** A step's name, or `sweep`. */
  queue: string
  /** The cluster. SQS serves quiet groups first when one floods. */
  group: string
  body: object
  delaySeconds: number
}

export interface Queue {
  /** Resolves only when every envelope was accepted. */
  send(envelopes: readonly Envelope[]): Promise<void>
}
