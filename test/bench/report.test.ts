import { readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { billedSeconds, monthlyCost } from './report/cost.ts'
import { generatedFiles } from './report/page.ts'
import { judge, readResults } from './results.ts'
import { interleave } from './sampling.ts'

it('the page and the chart are what `npm run bench -- --render` makes of the figures', () => {
  for (const [path, text] of generatedFiles(readResults())) {
    expect(readFileSync(path, 'utf8'), path).toBe(text)
  }
})

it.each([
  [{ mostRatio: 2 }, 'pass'],
  [{ mostRatio: 1.9 }, 'miss'],
  [{ mostRatio: 2, most: 4.9 }, 'miss'],
  [{ most: 0 }, 'miss'],
  [{}, undefined],
])('judges medians of 5 and 2.5 against %o as %s', (limits, verdict) => {
  const measure = { pawl: [90, 5, 1], baseline: { is: '', values: [3, 1, 2, 40] }, ...limits }
  expect(judge(measure)).toMatchObject({ pawl: { median: 5, min: 1, max: 90 }, ratio: 2, verdict })
})

it('lets neither side always go first', async () => {
  let turn = 0
  const take = async () => ++turn
  expect(await interleave(3, { a: take, b: take })).toEqual({ a: [1, 4, 5], b: [2, 3, 6] })
})

it('prices a fleet from what one message and one sweep use', () => {
  const use = { invocations: 1, cpuMs: 0, roundTrips: 5, sends: 0, bytes: 1e4, logBytes: 1e3 }
  const usage = {
    looks: { 'ensure-server': { ...use, objects: 100 } },
    resyncs: { 'ensure-server': { ...use, messages: 100 } },
    sweep: { ...use, sends: 1 },
  }
  // 72,000 messages and 8,640 sweeps for each cluster, of 0.1 s each.
  const { pawl, around } = monthlyCost(usage, 100, false, 1024)
  expect(pawl).toEqual({
    'Lambda time': expect.closeTo(10.75),
    'Lambda requests': expect.closeTo(1.61),
    'SQS messages': expect.closeTo(8.5),
    // The step's queue and the sweep's.
    'SQS idle polling': expect.closeTo(0.52),
  })
  expect(around['CloudWatch logs']).toBeCloseTo(4.03)
  expect(around['NAT gateway, if there is one']).toBeCloseTo(40.13)
  expect(billedSeconds({ cpuMs: 100, roundTrips: 0 }, 1769 / 4)).toBeCloseTo(0.4)
  expect(billedSeconds({ cpuMs: 100, roundTrips: 0 }, 1769 * 4)).toBeCloseTo(0.1)
})
