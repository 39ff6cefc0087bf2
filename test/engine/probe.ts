import { kinds } from '../../lib/clients/kube/kinds.ts'
import { controlPlaneMachine } from '../../lib/demo/scenes/control-plane.ts'
import { defineStep } from '../../lib/engine/contract/step.ts'
import { envelope } from '../../lib/engine/message.ts'
import { available } from '../../lib/engine/outcome.ts'
import { createWorker } from '../../lib/engine/worker.ts'
import { unique } from '../support/cluster.ts'
import { harness } from '../support/harness.ts'

export const DONE = available('Done', 'Done.')

/** A promise that a test opens when it likes. */
export function latch() {
  let open = () => {}
  const opened = new Promise<void>((resolve) => {
    open = resolve
  })
  return { open, opened }
}

/** A step that does whatever the test assigns to `behave`, in the real engine on a real API server. */
export async function probe(options = {}, definition = {}) {
  const namespace = unique('t')
  const script = { behave: async (_target, _context) => DONE, runs: 0, made: [] }
  const step = defineStep({
    name: unique('probe'),
    for: kinds.machine,
    rules: [
      { on: kinds.machine, verbs: ['patch'] },
      { on: kinds.machine, subresource: 'status', verbs: ['patch'] },
    ],
    ...definition,
    reconcile(target, context) {
      script.runs += 1
      return script.behave(target, context)
    },
  })
  const pawl = await harness(step, { namespaces: [namespace], ...options })
  const fleet = {
    names: async () => ['test'],
    cluster: async (name) => (name === 'test' ? pawl.cluster : undefined),
  }

  const addTarget = async (index) => {
    const [{ metadata }] = await pawl.arrange(controlPlaneMachine(namespace, index, { size: 0 }))
    return { namespace, name: metadata.name }
  }
  const target = await addTarget(0)
  let ids = 0
  const delivery = ({ body }, receiveCount = 1) => ({
    id: `m${++ids}`,
    body: JSON.stringify(body),
    receiveCount,
  })
  const newWorker = (engine = pawl.engine, over = fleet, batchSize = 1) => {
    const worker = createWorker(step, over, engine, batchSize)
    return (...deliveries) => worker(deliveries, pawl.clock.now() + 60_000)
  }
  return {
    ...pawl,
    namespace,
    fleet,
    script,
    target,
    addTarget,
    delivery,
    newWorker,
    /** Two workers that share nothing but the cluster and the queue. */
    a: newWorker(),
    b: newWorker(),
    hint: (ref = target) => delivery(envelope(pawl.keyOf(ref), 0)),
    /** Empties the queue. */
    taken: () => pawl.sent.splice(0),
    state: async (ref = target) => (await pawl.record(ref))?.status,
    edit: () =>
      pawl.admin.mergePatch(kinds.machine, target, {
        spec: { providerSpec: { value: { size: unique('s') } } },
      }),
    /** A create in some cloud, which makes a second thing if it is sent twice. */
    create: ({ write }, perform = async () => {}) =>
      write(`create ${unique('thing')}`, async () => {
        script.made.push('thing')
        await perform()
      }),
  }
}

/** `hint+1`, `timer+30`, `retry+90`. */
export const shapes = (envelopes) =>
  envelopes.map(
    ({ body, delaySeconds }) =>
      `${body.timer ? 'timer' : body.retry ? 'retry' : 'hint'}+${delaySeconds}`,
  )
