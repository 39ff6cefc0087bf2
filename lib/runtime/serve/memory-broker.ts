import { once } from 'node:events'
import { setImmediate as nextTick } from 'node:timers/promises'
import { isObject } from '../../base/json.ts'
import type { Envelope } from '../../base/queue.ts'
import { MAX_RECEIVES, SWEEP_QUEUE } from '../../engine/limits.ts'
import { type Broker, type Consume, ownSlots, type QueueSpec } from './functions.ts'
import { SweepTurns } from './sweep-turns.ts'

/** A key's waiting messages: each different body once, with how often it has been delivered. */
type Bodies = Map<string, number>

/** One cluster's part of a queue. */
interface Lane {
  cluster: string
  waiting: Map<string, Bodies>
  /** The keys under way, each with what has come for it meanwhile. */
  running: Map<string, Bodies>
}

interface Pacing {
  /** Given while the cluster has a turn that others wait for: the most that it may have under way. */
  ration(cluster: string, queue: string): number | undefined
  /** Wakes the cluster in every queue. */
  onFinished(cluster: string): void
}

/** The queues of `pawl serve`, in this process's memory. The sweep makes up for their loss. */
export function memoryBroker(specs: readonly QueueSpec[]): Broker {
  const wake = (cluster: string): void => {
    for (const queue of queues.values()) queue.wake(cluster)
  }
  const turns = new SweepTurns(wake)
  const pacing: Pacing = {
    // Its steps wait for its sweep, and take over the connection: a handshake costs several calls.
    ration(cluster, queue) {
      if (!turns.isInCrowd(cluster)) return undefined
      return queue === SWEEP_QUEUE || queues.get(SWEEP_QUEUE)?.isIdle(cluster) ? 1 : 0
    },
    onFinished(cluster) {
      wake(cluster)
      if ([...queues.values()].every((queue) => queue.isIdle(cluster))) turns.end(cluster)
      else turns.noteProgress(cluster)
    },
  }
  const queues = new Map(specs.map((spec) => [spec.name, new WorkQueue(spec, pacing)]))
  return {
    isVolatile: true,
    queue: {
      async send(envelopes) {
        for (const envelope of envelopes) {
          const add = (): void => queues.get(envelope.queue)?.add(envelope)
          if (envelope.queue === SWEEP_QUEUE) turns.take(envelope.group, add)
          else add()
        }
      },
    },
    async run(consume, stopping) {
      await Promise.all([...queues.values()].map((queue) => queue.run(consume, stopping)))
    },
  }
}

/**
 * Holds each hint once, and works on a key once at a time. Every cluster has slots of its own,
 * so none can be kept waiting by others; they take the shared slots in rotation.
 */
class WorkQueue {
  readonly #spec: QueueSpec
  readonly #pacing: Pacing
  readonly #lanes = new Map<string, Lane>()
  /** Lanes that wait for a shared slot, longest first. */
  readonly #contenders = new Set<Lane>()
  readonly #underWay = new Set<Promise<void>>()
  #sharedInUse = 0
  #consume: Consume | undefined

  constructor(spec: QueueSpec, pacing: Pacing) {
    this.#spec = spec
    this.#pacing = pacing
  }

  isIdle(cluster: string): boolean {
    return !this.#lanes.get(cluster)?.running.size
  }

  /** For when the cluster's ration has grown. */
  wake(cluster: string): void {
    const lane = this.#lanes.get(cluster)
    if (lane) this.#dispatch(lane)
  }

  add({ group: cluster, body, delaySeconds }: Envelope): void {
    const lane = this.#lanes.get(cluster) ?? { cluster, waiting: new Map(), running: new Map() }
    this.#lanes.set(cluster, lane)
    const key = JSON.stringify(isObject(body) && body.key ? body.key : body)
    const offer = (): void => this.#offer(lane, key, JSON.stringify(body), 0)
    if (delaySeconds > 0) setTimeout(offer, delaySeconds * 1000).unref()
    else offer()
  }

  async run(consume: Consume, stopping: AbortSignal): Promise<void> {
    this.#consume = consume
    for (const lane of this.#lanes.values()) this.#dispatch(lane)
    if (!stopping.aborted) await once(stopping, 'abort')
    this.#consume = undefined
    await Promise.all(this.#underWay)
  }

  #offer(lane: Lane, key: string, body: string, receives: number): void {
    const parked = lane.running.get(key)
    const bodies = parked ?? lane.waiting.get(key) ?? new Map<string, number>()
    bodies.set(body, Math.max(receives, bodies.get(body) ?? 0))
    if (parked) return
    lane.waiting.set(key, bodies)
    this.#dispatch(lane)
  }

  #dispatch(changed: Lane): void {
    const consume = this.#consume
    if (!consume) return
    const { name, concurrency } = this.#spec
    const own = this.#pacing.ration(changed.cluster, name) ?? ownSlots(concurrency)
    while (changed.running.size < own && changed.waiting.size > 0) this.#start(changed, consume)
    if (changed.waiting.size > 0) this.#contenders.add(changed)
    // A lane that is added again goes to the back, where this loop meets it.
    for (const lane of this.#contenders) {
      if (this.#sharedInUse >= concurrency) return
      this.#contenders.delete(lane)
      // One cluster whose work hangs must leave shared slots for the others.
      if (lane.running.size >= concurrency / 2) continue
      if (this.#pacing.ration(lane.cluster, name) !== undefined) continue
      this.#start(lane, consume)
      if (lane.waiting.size > 0) this.#contenders.add(lane)
    }
  }

  #start(lane: Lane, consume: Consume): void {
    const [next] = lane.waiting
    if (!next) return
    const [key, bodies] = next
    lane.waiting.delete(key)
    const own = ownSlots(this.#spec.concurrency)
    if (lane.running.size >= own) this.#sharedInUse++
    const parked: Bodies = new Map()
    lane.running.set(key, parked)

    const deliveries = [...bodies].map(([body, receives]) => ({
      id: body,
      body,
      receiveCount: receives + 1,
    }))
    const work = async (): Promise<void> => {
      // The sender is answered first, and a long queue never keeps the event loop to itself.
      await nextTick()
      const failed = await consume(
        this.#spec.name,
        deliveries,
        Date.now() + this.#spec.seconds() * 1000,
      )
      for (const { body, receiveCount } of deliveries) {
        if (failed.includes(body) && receiveCount < MAX_RECEIVES)
          this.#offer(lane, key, body, receiveCount)
      }
      lane.running.delete(key)
      if (lane.running.size >= own) this.#sharedInUse--
      if (parked.size > 0) lane.waiting.set(key, parked)
      this.#pacing.onFinished(lane.cluster)
    }
    const working: Promise<void> = work().finally(() => this.#underWay.delete(working))
    this.#underWay.add(working)
  }
}
