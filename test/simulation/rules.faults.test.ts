import { mkdtemp, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import * as esbuild from 'esbuild'
import { afterAll, expect, it } from 'vitest'
import { SELF_CONTAINED } from '../../lib/operations/build/bundle.ts'

const MAX_SEEDS = 3000

/** Each rule, and an edit of the engine's source that switches it off. */
const RULES = [
  {
    rule: 'the record is read before the target',
    file: 'protocol.ts',
    edits: [
      ['const stored = await', 'const early = await readTarget(attempt); const stored = await'],
      ['await readTarget(attempt)\n  const waiting', 'early\n  const waiting'],
    ],
    breaks: /one writer|no lost wake-up/,
  },
  {
    rule: 'the lease is taken against the record as first read',
    file: 'lease.ts',
    edits: [
      ['compareAndSwap(this.record,', 'compareAndSwap((await records.read()) ?? this.record,'],
    ],
    breaks: /one writer|no duplicate/,
  },
  {
    rule: 'a hint marks a leased record dirty',
    file: 'deduplicate.ts',
    edits: [['marksDirty = !lease.dirty &&', 'marksDirty = false &&']],
    breaks: /no lost wake-up/,
  },
  {
    rule: 'a redelivery is reconciled, though its token is spent',
    file: 'trigger.ts',
    edits: [['receiveCount > 1 || retry', 'retry']],
    breaks: /one requeue|no lost wake-up/,
  },
  {
    rule: 'a redelivery is sent again for the end of a lease',
    file: 'deduplicate.ts',
    edits: [["if (trigger.kind === 'redelivery') next.push", 'if (false) next.push']],
    breaks: /no lost wake-up|no lease is left|no finalizer/,
  },
  {
    rule: 'only the current requeue is reconciled',
    file: 'protocol.ts',
    edits: [['if (isReplacedRequeue(attempt, record.status))', 'if (false)']],
    breaks: /one requeue/,
  },
  {
    rule: 'a settled outcome is confirmed',
    file: 'store-outcome.ts',
    edits: [['&& !isConfirmed', '&& false']],
    breaks: /no lost wake-up/,
  },
  {
    rule: 'a new Blocked outcome is confirmed',
    file: 'store-outcome.ts',
    edits: [['return isNewlyBlocked &&', 'return false &&']],
    breaks: /no lost wake-up/,
  },
  {
    rule: 'a create in doubt keeps the lease',
    file: 'store-outcome.ts',
    edits: [['keepLeaseUntil: gate.inDoubtSince &&', 'keepLeaseUntil: undefined &&']],
    breaks: /one writer|no duplicate/,
  },
  {
    rule: 'a lease outlasts the time limit by the grace',
    file: 'lease.ts',
    edits: [[' + cluster.graceSeconds * 1000', '']],
    breaks: /one writer|no duplicate/,
  },
  {
    rule: 'the sweep leaves a leased record alone',
    file: 'sweep/listing.ts',
    edits: [['if (liveLease(entry.status, engine.clock.now())) return', '']],
    breaks: /a leased record is never deleted/,
  },
  {
    rule: 'a step that keeps writing is braked',
    file: 'transition.ts',
    edits: [['isWriting ? takeToken(earlier, now) : earlier', 'earlier']],
    breaks: /no runaway/,
  },
]

const scratch = await mkdtemp(join(tmpdir(), 'pawl-rules-'))
afterAll(() => rm(scratch, { recursive: true }))

async function simulationWith(file: string, edits: string[][]) {
  const path = resolve('lib/engine', file)
  let contents = await readFile(path, 'utf8')
  for (const [from, to] of edits) {
    expect(contents.split(from), `${file} has "${from}" once`).toHaveLength(2)
    contents = contents.replace(from, to)
  }
  const edited = (build) =>
    build.onLoad({ filter: /\.ts$/ }, (loaded) =>
      loaded.path === path ? { contents, loader: 'ts' } : undefined,
    )
  const outfile = join(await mkdtemp(join(scratch, 'rule-')), 'simulate.mjs')
  await esbuild.build({
    ...SELF_CONTAINED,
    entryPoints: ['test/simulation/simulate.ts'],
    outfile,
    logLevel: 'error',
    plugins: [{ name: 'edited', setup: edited }],
  })
  return (await import(outfile)).simulate
}

it.each(RULES)('a seed fails without the rule that $rule', async ({ file, edits, breaks }) => {
  const simulate = await simulationWith(file, edits)
  let broken = ''
  for (let seed = 1; seed <= MAX_SEEDS && !breaks.test(broken); seed++) {
    await simulate(seed).catch((error) => ([broken] = error.message.split('\n')))
  }
  expect(broken).toMatch(breaks)
})
