import { MAX_RECEIVES } from '../../lib/engine/limits.ts'
import { pack } from '../../lib/engine/pack.ts'
import { sweepEnvelope } from '../../lib/engine/sweep/message.ts'
import { STEP } from './widget.ts'
import { type Call, MAX_LATENESS_MS, type Process, type World } from './world.ts'

/** Resolves to false if it was not possible just now. */
export type Move = (world: World, name: string) => boolean

const waiting = (world: World) =>
  world.processes.filter(({ call, frozenUntil }) => call && frozenUntil <= world.now)

/** Takes the call that some process waits for. A message on its last deliveries is left in peace. */
function takeCall(world: World, isFault: boolean): { process: Process; call: Call } | undefined {
  const isFair = ({ messages }: Process) =>
    !isFault || messages.every(({ receives }) => receives < MAX_RECEIVES - 1)
  const candidates = waiting(world).filter(isFair)
  if (candidates.length === 0) return undefined
  const process = world.random.pick(candidates)
  const { call } = process
  process.call = undefined
  return { process, call }
}

/** A request whose sender hears nothing: it was lost, or it landed, or a create lands later. */
function leaveInDoubt(world: World, call: Call): string {
  const { random } = world
  if (call.kind === 'create' && random.chance(0.7)) {
    world.late.push({ at: call.sentAt + random.below(MAX_LATENESS_MS), call })
    return 'lands later'
  }
  if (random.chance(0.5)) return 'is lost'
  call.land()
  return 'lands'
}

export const answer: Move = (world) => {
  const taken = takeCall(world, false)
  if (!taken) return false
  world.note(`p${taken.process.id} ${taken.call.label}`)
  taken.call.answer()
  return true
}

export const deliver: Move = (world) => {
  const { random } = world
  const isIdle = ({ messages }: Process) => messages.length === 0
  const idleFor = (queue: string) =>
    world.processes.filter((each) => each.queue === queue && isIdle(each))
  const visible = world.messages.filter(
    ({ visibleAt, queue }) => visibleAt <= world.now && idleFor(queue).length > 0,
  )
  if (visible.length === 0) return false
  const first = random.pick(visible)
  // A process has one call at a time here, so a batch keeps to one key.
  const isBatched = (other) =>
    other === first || (other.name && other.name === first.name && random.chance(0.2))
  const batch = visible.filter(isBatched)
  const process = random.pick(idleFor(first.queue))
  world.note(
    `p${process.id} receives ${batch.map(({ body, receives }) => `${body.replace(/"|\{"v":1,|"cluster.*"name":/g, '')} #${receives + 1}`)}`,
  )
  world.invoke(process, batch)
  return true
}

export function advance(world: World, milliseconds: number): true {
  const until = world.now + milliseconds
  // A write that left a process reaches its service in good time, whatever became of the process.
  for (const { call } of world.processes) {
    if (
      (call?.kind === 'write' || call?.kind === 'create') &&
      until > call.sentAt + MAX_LATENESS_MS
    )
      call.land()
  }
  for (const { at, call } of world.late) if (at <= until) call.land()
  world.late = world.late.filter(({ at }) => at > until)
  world.now = until
  return true
}

export const tick: Move = (world) => advance(world, world.random.pick([300, 1000, 1000, 2000]))
export const leap: Move = (world) => advance(world, world.random.pick([20_000, 55_000, 100_000]))

const keyOf = (name: string) => ({ cluster: 'c', step: STEP, namespace: 'n', name })

/** Now and then in a pack, which must do all that a hint of its own would. */
export function hint(world: World, name: string): true {
  const names = world.random.chance(0.1) ? [name === 'a' ? 'b' : 'a', name] : [name]
  for (const envelope of pack(names.map(keyOf), () => 0)) world.enqueue(envelope)
  return true
}

export function sweep(world: World): true {
  world.note('the schedule fires')
  world.enqueue(
    sweepEnvelope({ cluster: 'c', round: Math.floor(world.now / 300_000), everySeconds: 300 }),
  )
  return true
}

/** What users do. Each edit is followed by its hint. */
export const edits: Record<string, Move> = {
  createOrResize(world, name) {
    const { api, random } = world
    const widget = api.find('widgets', name)
    const spec = { size: random.below(1000) }
    world.note(`user ${widget ? 'resizes' : 'creates'} ${name}`)
    if (widget) api.update('widgets', { ...widget, spec })
    else
      api.create('widgets', {
        apiVersion: 'simulation.pawl.dev/v1',
        kind: 'Widget',
        metadata: { namespace: 'n', name },
        spec,
      })
    return hint(world, name)
  },
  delete(world, name) {
    if (!world.api.find('widgets', name)) return false
    world.note(`user deletes ${name}`)
    world.api.delete('widgets', name)
    return hint(world, name)
  },
  changeSupply(world, name) {
    const supply =
      world.supplies.get(name) && world.supplies.get(name) !== 'fine'
        ? 'fine'
        : world.random.pick(['lacking', 'broken'])
    world.note(`the supply of ${name} becomes ${supply}`)
    world.supplies.set(name, supply)
    world.unseen.add(name)
    return hint(world, name)
  },
}

/** Aimed at a short stretch that chance seldom hits. */
export const changeSupplyUnderLease: Move = (world, name) =>
  world.isLeased(world.record(name)) && edits.changeSupply(world, name) && deliver(world, name)

/** Faults that lose no message. Messages alone must then bring everything to its end. */
export const faults: Record<string, Move> = {
  kill(world) {
    const taken = takeCall(world, true)
    if (!taken) return false
    const { process, call } = taken
    world.note(`p${process.id} is killed; its ${call.label} ${leaveInDoubt(world, call)}`)
    world.kill(process)
    call.fail()
    return true
  },
  failCall(world) {
    const taken = takeCall(world, true)
    if (!taken) return false
    world.note(
      `p${taken.process.id} gets no answer; its ${taken.call.label} ${leaveInDoubt(world, taken.call)}`,
    )
    taken.call.fail()
    return true
  },
  freeze(world) {
    if (waiting(world).length === 0) return false
    const process = world.random.pick(waiting(world))
    process.frozenUntil = world.now + world.random.pick([1500, 4000, 40_000, 150_000])
    world.note(
      `p${process.id} freezes for ${(process.frozenUntil - world.now) / 1000} s at ${process.call.label}`,
    )
    return true
  },
  duplicate(world) {
    if (world.messages.length > 0) world.duplicate(world.random.pick(world.messages))
    return world.messages.length > 0
  },
  delay(world) {
    if (world.messages.length > 0)
      world.random.pick(world.messages).visibleAt += world.random.below(120_000)
    return world.messages.length > 0
  },
}

/** Faults that only the sweep makes up for. */
export const losses: Record<string, Move> = {
  drop(world) {
    world.note('a message is dropped')
    return world.messages.splice(world.random.below(world.messages.length), 1).length > 0
  },
  purge(world) {
    world.note('the queues are purged')
    return world.messages.splice(0).length > 0
  },
  deleteRecord(world, name) {
    const record = world.record(name)
    // Deleting a leased record is past the documented limit.
    if (!record || world.isLeased(record)) return false
    world.note(`the record of ${name} is deleted`)
    world.api.delete('reconciliations', record.metadata.name)
    return true
  },
}
