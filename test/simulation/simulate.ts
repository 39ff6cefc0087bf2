import { setImmediate as engineToPause } from 'node:timers/promises'
import { Redactor } from '../../lib/base/redactor.ts'
import { describeChange } from '../../lib/engine/changes/change.ts'
import {
  advance,
  answer,
  changeSupplyUnderLease,
  deliver,
  edits,
  faults,
  hint,
  leap,
  losses,
  type Move,
  sweep,
  tick,
} from './moves.ts'
import { seededRandom } from './random.ts'
import { MAX_SKEW_MS, Violation, World } from './world.ts'

// The first diff loads a module, which takes longer than the one turn that a move is given.
await describeChange({ verb: '', resource: '' }, new Redactor())

const WEATHERS = ['calm', 'faulty', 'faulty', 'faulty', 'lossy', 'lossy'] as const
/** With no fault, a hint leads to a reconcile well before the shortest Blocked requeue. */
const PROMPT_MS = 20_000
const NOISY_SECONDS = 60
const TRACE_LINES = 60
const MAX_QUIET_MOVES = 3000
/** Longer than any lease, freeze or delay of the faulty period, and than a Blocked requeue after it. */
const QUIET_MS = 1_000_000

/**
 * Plays one seed: a stretch of edits and faults, then a quiet stretch.
 * @throws Violation that names the seed and the broken guarantee, with the last moves.
 */
export async function simulate(seed: number): Promise<void> {
  const random = seededRandom(seed)
  const world = new World(random)
  const names = random.chance(0.8) ? ['a'] : ['a', 'b']
  const weather = random.pick(WEATHERS)

  const make = async (move: Move): Promise<boolean> => {
    const happened = move(world, random.pick(names))
    if (happened) await engineToPause()
    if (world.violation) throw failure(world, seed)
    return happened
  }

  for (const name of names) edits.createOrResize(world, name)
  const menu = menuOf(world, weather)
  const isNoisy = random.chance(0.25)
  const play = async (moves: number): Promise<void> => {
    for (let left = moves; left > 0; left--) {
      // With nothing to do, time passes.
      if (!(await make(random.pick(menu))) && !(await make(answer)) && !(await make(deliver)))
        await make(tick)
    }
  }
  world.isNoisy = isNoisy && weather !== 'calm'
  if (weather !== 'calm') await play(30 + random.below(130))
  for (let burst = 0; weather === 'calm' && burst < 6; burst++) {
    if (burst === 0 && random.chance(0.3)) await changeDuringFirstLease(world, make)
    else {
      await make(edits.changeSupply)
      await play(random.below(12))
    }
    await quiet(world, make, PROMPT_MS)
    world.expect(world.unseen.size === 0, 'no lost wake-up: a reconcile follows each hint promptly')
    for (const name of names) expectPhase(world, name)
  }

  if (isNoisy && weather === 'calm') {
    const before = world.statusWrites
    world.isNoisy = true
    await make(hint)
    await quiet(world, make, NOISY_SECONDS * 1000)
    // A clock that runs ahead sees the brake's bucket refilled by that much.
    const allowed = names.length * (10 + (NOISY_SECONDS + MAX_SKEW_MS / 1000) / 5)
    world.expect(
      world.statusWrites - before <= allowed,
      'no runaway: a step that keeps writing is braked',
    )
  }

  world.note('the edits and faults stop')
  world.isNoisy = false
  await quiet(world, make)
  const isLossy = weather === 'lossy'
  for (let round = 0; isLossy && round < 2; round++) {
    // Two rounds make one resync period here.
    advance(
      world,
      300_000 -
        (world.now % 300_000) +
        (Math.floor(world.now / 300_000) % 2 === round ? 300_000 : 0),
    )
    await make(sweep)
    await quiet(world, make)
  }
  for (const name of names) expectEndState(world, name)

  const effects = world.effects
  for (const name of names) hint(world, name)
  while ((await make(answer)) || (await make(deliver)));
  world.expect(
    world.effects === effects,
    'a reconcile that finds nothing new writes nothing and sends nothing',
  )
  if (world.violation) throw failure(world, seed)
}

/** No confirming hint follows a first outcome that is Blocked, so the hint alone must count. */
async function changeDuringFirstLease(world: World, make: (move: Move) => Promise<boolean>) {
  world.machines.add({ owner: 'a', size: 0, readyAt: 0 })
  world.supplies.set('a', 'lacking')
  while (!(await make(changeSupplyUnderLease))) {
    if (!(await make(answer)) && !(await make(deliver))) return
  }
}

/** Each seed leaves out some kinds of move, so that the others meet more often. */
function menuOf({ random }: World, weather: (typeof WEATHERS)[number]): Move[] {
  const times = (count: number, ...moves: Move[]) =>
    moves.flatMap((move) => Array(count).fill(move))
  const some = (...moves: Move[]) => moves.filter(() => random.chance(0.6))
  const work = [...times(30, answer), ...times(12, deliver), ...times(3, tick)]
  if (weather === 'calm')
    return [...work, ...times(6, edits.changeSupply), ...some(edits.createOrResize, hint)]
  return [
    ...work,
    ...times(2, ...some(...Object.values(edits), hint, sweep, ...Object.values(faults))),
    ...some(leap, ...(weather === 'lossy' ? Object.values(losses) : [])),
  ]
}

/** Runs without faults until nothing is left, or only what is Blocked goes on. */
async function quiet(
  world: World,
  make: (move: Move) => Promise<boolean>,
  milliseconds = QUIET_MS,
): Promise<void> {
  const end = world.now + milliseconds
  for (let moves = 0; moves < MAX_QUIET_MOVES; moves++) {
    const order = world.random.chance(0.3) ? [deliver, answer] : [answer, deliver]
    if ((await make(order[0])) || (await make(order[1]))) continue
    const wakings = [
      ...world.messages.map(({ visibleAt }) => visibleAt),
      ...world.processes.filter(({ call }) => call).map(({ frozenUntil }) => frozenUntil),
      ...world.late.map(({ at }) => Math.max(at, world.now + 1)),
    ].filter((time) => time > world.now)
    const next = Math.min(...wakings)
    if (next > end) return void advance(world, end - world.now)
    advance(world, next - world.now)
  }
  world.expect(false, 'no runaway: the messages come to an end')
}

function expectPhase(world: World, name: string): string {
  const phase = { fine: 'Available', lacking: 'Blocked', broken: 'Failed' }[
    world.supplies.get(name) ?? 'fine'
  ]
  const stored = world.record(name)?.status?.phase
  world.expect(stored === phase, `no lost wake-up: ${name} ends ${phase}, not ${stored}`)
  return phase
}

function expectEndState(world: World, name: string): void {
  const widget = world.api.find('widgets', name)
  const machines = [...world.machines].filter(({ owner }) => owner === name)
  const status = world.record(name)?.status
  const messages = world.messages.filter((message) => message.name === name)
  world.expect(!status?.hold, 'no lease is left')
  if (!widget) {
    world.expect(machines.length === 0, 'no machine is leaked')
    world.expect(messages.length === 0, 'nothing goes on for an object that is gone')
    return
  }
  const phase = expectPhase(world, name)
  world.expect(!widget.metadata.deletionTimestamp, 'no finalizer is stuck')
  world.expect(
    status?.target?.generation === widget.metadata.generation,
    'no lost wake-up: the last generation was seen',
  )
  world.expect(
    phase !== 'Available' || machines[0]?.size === widget.spec.size,
    'the machine is as specified',
  )
  world.expect(
    messages.length === (phase === 'Blocked' ? 1 : 0),
    `one requeue for a waiting object, not ${messages.length}`,
  )
}

function failure(world: World, seed: number): Violation {
  return new Violation(
    [`Seed ${seed} breaks "${world.violation}"`, ...world.trace.slice(-TRACE_LINES)].join('\n  '),
  )
}
