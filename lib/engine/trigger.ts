import type { StepMessage } from './message.ts'

/** Why a reconcile is asked for. */
export type Trigger =
  /** The object may have changed. */
  | ({ kind: 'hint' } & Pick<StepMessage, 'confirms' | 'isNew'>)
  /** An earlier reconcile asked for it. Only the token in the record is current. */
  | { kind: 'requeue'; token: string }
  /** An earlier attempt died or could not reach the record, perhaps owing a requeue or a hint. */
  | { kind: 'redelivery'; retry: number }
  /** A person asked, through `pawl invoke`. */
  | { kind: 'manual' }

export function triggerOf(message: StepMessage, receiveCount: number): Trigger {
  const { timer, retry, confirms, isNew } = message
  if (receiveCount > 1 || retry) return { kind: 'redelivery', retry: retry ?? 0 }
  return timer === undefined ? { kind: 'hint', confirms, isNew } : { kind: 'requeue', token: timer }
}

/** The fewest reconciles that do what all these triggers for one key ask. */
export function coalesce(triggers: readonly Trigger[]): Trigger[] {
  const retries = triggers.flatMap((each) => (each.kind === 'redelivery' ? each.retry : []))
  if (retries.length > 0) return [{ kind: 'redelivery', retry: Math.max(...retries) }]
  const requeues = new Map(
    triggers.flatMap((each) => (each.kind === 'requeue' ? [[each.token, each]] : [])),
  )
  const hints = triggers.filter((each) => each.kind === 'hint')
  const hint = hints.find(({ confirms }) => !confirms) ?? hints[0]
  return [...requeues.values(), ...(hint ? [hint] : [])]
}

/** It gives up soon on a silent cluster. The retry that follows has the patience that a slow one needs. */
export function isFirstTry({ kind }: Trigger): boolean {
  return kind === 'hint' || kind === 'requeue'
}
