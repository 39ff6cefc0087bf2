import { NetworkError } from '../../lib/base/http/errors.ts'
import { silentLogger } from '../../lib/base/log.ts'
import type { Envelope } from '../../lib/base/queue.ts'
import type { KubeRequest } from '../../lib/clients/kube/transport.ts'
import type { Worker } from '../../lib/engine/batch.ts'
import type { Cluster, Engine, Fleet } from '../../lib/engine/engine.ts'
import { functionSeconds, SWEEP_QUEUE } from '../../lib/engine/limits.ts'
import { envelope } from '../../lib/engine/message.ts'
import { recordRef } from '../../lib/engine/record.ts'
import { createSweepWorker } from '../../lib/engine/sweep/sweep.ts'
import { createWorker } from '../../lib/engine/worker.ts'
import { MemoryApi } from './memory-api.ts'
import type { Random } from './random.ts'
import {
  type Machine,
  STEP,
  type Supply,
  TIMEOUT_SECONDS,
  type WidgetCloud,
  widgetStep,
} from './widget.ts'

export const GRACE_SECONDS = 60
/** Skew and lateness together stay within the grace. Past that, the documented limit applies. */
export const MAX_SKEW_MS = 25_000
export const MAX_LATENESS_MS = 30_000
export const VISIBILITY_MS = functionSeconds(TIMEOUT_SECONDS) * 1000
const EPOCH = Date.parse('2026-01-01T00:00:00Z')

export interface Message {
  id: string
  queue: string
  body: string
  /** The widget that it is about, unless it is a pack. */
  name: string | undefined
  visibleAt: number
  receives: number
}

/** A request that a process has made, and waits for. The simulation decides its fate. */
export interface Call {
  label: string
  kind: 'read' | 'record' | 'send' | 'write' | 'create'
  sentAt: number
  /** Takes effect, the first time that it is called. */
  land(): unknown
  answer(): void
  fail(): void
}

/** One function instance. It runs one invocation at a time. */
export interface Process {
  id: number
  queue: string
  skew: number
  worker: Worker<unknown>
  messages: Message[]
  call: Call | undefined
  frozenUntil: number
  isKilled: boolean
  /** Tells one invocation from the next. */
  invocation: number
  /** How many writes the widget had seen when this invocation read it. */
  knownWrites: number
}

export class Violation extends Error {}

/** The cluster, the cloud and the queue, with the real engine in each process. */
export class World {
  now = EPOCH
  readonly api = new MemoryApi()
  readonly machines = new Set<Machine>()
  readonly supplies = new Map<string, Supply>()
  /** Widgets whose supply changed, and that no reconcile has seen since. */
  readonly unseen = new Set<string>()
  readonly processes: Process[]
  readonly trace: string[] = []
  messages: Message[] = []
  /** Creates whose sender gave up or died, and that will still take effect. */
  late: { at: number; call: Call }[] = []
  /** While so, each reconcile finds something new to write into the status. */
  isNoisy = false
  statusWrites = 0
  /** Writes and sends of every sort. */
  effects = 0
  violation: string | undefined
  /** For each widget, the invocation behind each write. */
  readonly #writers = new Map<string, number[]>()
  #invocations = 0
  #messageCount = 0

  constructor(readonly random: Random) {
    this.processes = [STEP, STEP, STEP, SWEEP_QUEUE].map((queue, id) => this.#spawn(id, queue))
  }

  note(text: string) {
    this.trace.push(`${((this.now - EPOCH) / 1000).toFixed(1)}s ${text}`)
  }

  expect(holds: boolean, guarantee: string) {
    if (!holds) this.violation ??= guarantee
  }

  record(name: string) {
    return this.api.find(
      'reconciliations',
      recordRef('pawl', { step: STEP, namespace: 'n', name }).name,
    )
  }

  /** By the slowest clock of any process. */
  isLeased(record): boolean {
    return Date.parse(record?.status?.hold?.until) > this.now
  }

  enqueue({ queue, body, delaySeconds }: Envelope) {
    const message = {
      id: `m${++this.#messageCount}`,
      queue,
      body: JSON.stringify(body),
      name: body.also ? undefined : body.key?.name,
    }
    this.messages.push({ ...message, visibleAt: this.now + delaySeconds * 1000, receives: 0 })
  }

  duplicate(message: Message) {
    this.messages.push({ ...message, id: `m${++this.#messageCount}`, receives: 0 })
  }

  kill(process: Process) {
    process.isKilled = true
  }

  /** Starts an invocation. It goes as far as its first call. */
  invoke(process: Process, messages: Message[]) {
    for (const message of messages)
      Object.assign(message, {
        visibleAt: this.now + VISIBILITY_MS,
        receives: message.receives + 1,
      })
    Object.assign(process, {
      messages,
      isKilled: false,
      frozenUntil: 0,
      invocation: ++this.#invocations,
    })
    const deliveries = messages.map(({ id, body, receives }) => ({
      id,
      body,
      receiveCount: receives,
    }))
    void process.worker(deliveries, this.now + process.skew + VISIBILITY_MS).then(({ failed }) => {
      const isDone = (message: Message) =>
        messages.includes(message) && !process.isKilled && !failed.includes(message.id)
      this.messages = this.messages.filter((message) => !isDone(message))
      process.messages = []
    })
  }

  #spawn(id: number, queue: string): Process {
    const skew = this.random.chance(0.5) ? 0 : this.random.below(MAX_SKEW_MS)
    const process: Process = {
      id,
      queue,
      skew,
      messages: [],
      call: undefined,
      frozenUntil: 0,
      isKilled: false,
      invocation: 0,
      knownWrites: 0,
    }
    const cluster: Cluster = {
      name: 'c',
      steps: { [STEP]: { mode: 'act', params: {} } },
      graceSeconds: GRACE_SECONDS,
      resyncSeconds: 600,
      destinations: { allowLoopback: false },
      secrets: [],
      connect: () => ({ id: 'memory', send: (request) => this.#kubeCall(process, request) }),
    }
    const fleet: Fleet = { names: async () => ['c'], cluster: async () => cluster }
    const step = widgetStep(this.#cloudOf(process))
    const engine: Engine = {
      app: { name: 'pawl', steps: [step] },
      clock: { now: () => this.now + skew },
      log: silentLogger,
      random: this.random.next,
      queue: { send: (envelopes) => this.#send(process, envelopes) },
    }
    process.worker =
      queue === SWEEP_QUEUE
        ? createSweepWorker({ fleet, engine, packsResyncs: true })
        : createWorker(step, fleet, engine)
    return process
  }

  #call(
    process: Process,
    kind: Call['kind'],
    label: string,
    effect: () => unknown,
  ): Promise<never> {
    return new Promise((resolve, reject) => {
      const fail = () => reject(new NetworkError('No answer.', { sent: true }))
      if (process.isKilled) return fail()
      let result: { value: unknown } | undefined
      const land = () => {
        if (!result && kind !== 'read') this.effects += 1
        result ??= { value: effect() }
        return result.value
      }
      process.call = { label, kind, sentAt: this.now, land, answer: () => resolve(land()), fail }
    })
  }

  #send(process: Process, envelopes: readonly Envelope[]) {
    const label = `send ${envelopes.map(({ body, delaySeconds }) => `${body.timer ? 'timer' : 'hint'}+${delaySeconds}`)}`
    return this.#call(process, 'send', label, () => {
      for (const envelope of envelopes) {
        const {
          v: _v,
          key,
          timer: _timer,
          retry: _retry,
          confirms: _confirms,
          isNew: _isNew,
          also = [],
          sweep,
          ...rest
        } = envelope.body
        this.expect(
          Object.keys(rest).length === 0 &&
            Object.keys(key ?? {}).length <= 4 &&
            also.every((target) => Object.keys(target).length === 2),
          'a message holds only keys',
        )
        this.expect(
          process.queue === SWEEP_QUEUE || envelope.delaySeconds >= 1,
          'no message of a reconcile is without delay',
        )
        this.expect(
          envelope.delaySeconds <= 900 && Boolean(key ?? sweep),
          'SQS would accept every message',
        )
        this.enqueue(envelope)
      }
    })
  }

  #kubeCall(process: Process, request: KubeRequest) {
    const { method, path } = request
    // No guarantee rests on an Event or on the sweep's Lease.
    if (/\/(events|leases)\b/.test(path))
      return Promise.resolve({ status: 403, headers: {}, text: '' })
    const [, plural, name, subresource] = /(widgets|reconciliations)\/?([^?/]*)(\/status)?/.exec(
      path,
    )
    const label = `${method} ${plural}${request.body?.status?.hold ? ' (hold)' : ''}`
    if (plural === 'widgets' && method !== 'GET') {
      return this.#write(process, name, 'write', label, () => {
        const reply = this.api.handle(request)
        if (reply.status !== 200 || !subresource) return reply
        this.statusWrites += 1
        // The forwarder cannot tell our own status writes from an edit.
        this.enqueue(envelope({ cluster: 'c', step: STEP, namespace: 'n', name }, 0))
        return reply
      })
    }
    return this.#call(process, method === 'GET' ? 'read' : 'record', label, () => {
      if (plural === 'widgets') process.knownWrites = this.#writers.get(name)?.length ?? 0
      const wasLeased =
        method === 'DELETE' &&
        Date.parse(this.api.find(plural, name)?.status?.hold?.until) > this.now + MAX_SKEW_MS
      const reply = this.api.handle(request)
      this.expect(!(wasLeased && reply.status === 200), 'a leased record is never deleted')
      return reply
    })
  }

  #write(process: Process, name: string, kind: Call['kind'], label: string, effect: () => unknown) {
    const { invocation, knownWrites } = process
    return this.#call(process, kind, label, () => {
      const writers = this.#writers.get(name) ?? []
      this.expect(
        writers.slice(knownWrites).every((writer) => writer === invocation),
        'one writer: nobody else wrote since this reconcile read the target',
      )
      this.#writers.set(name, [...writers, invocation])
      return effect()
    })
  }

  #cloudOf(process: Process): WidgetCloud {
    const owned = (owner: string) => [...this.machines].filter((machine) => machine.owner === owner)
    return {
      look: (owner) =>
        this.#call(process, 'read', 'look at the cloud', () => {
          this.unseen.delete(owner)
          return {
            supply: this.supplies.get(owner) ?? 'fine',
            machines: owned(owner),
            now: this.now,
            noise: this.isNoisy ? this.random.next() : undefined,
          }
        }),
      create: (owner, size) =>
        this.#write(process, owner, 'create', 'create machine', () => {
          this.expect(owned(owner).length === 0, 'no duplicate machine')
          this.machines.add({ owner, size, readyAt: this.now + this.random.pick([0, 0, 2000]) })
        }),
      resize: (machine, size) =>
        this.#write(process, machine.owner, 'write', 'resize machine', () =>
          Object.assign(machine, { size }),
        ),
      setStopped: (machine, isStopped) =>
        this.#write(process, machine.owner, 'write', 'switch machine', () =>
          Object.assign(machine, { isStopped }),
        ),
      remove: (machine) =>
        this.#write(process, machine.owner, 'write', 'delete machine', () =>
          this.machines.delete(machine),
        ),
    }
  }
}
