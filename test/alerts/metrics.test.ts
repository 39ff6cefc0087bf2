import { readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { parse } from 'yaml'
import { createLogger } from '../../lib/base/log.ts'
import { createProgram } from '../../lib/cli/program.ts'
import { takeCensus } from '../../lib/engine/sweep/census.ts'
import { logCensus } from '../../lib/runtime/metrics/census-log.ts'
import { sweepMetrics } from '../../lib/runtime/metrics/embedded.ts'
import { ServeMetrics } from '../../lib/runtime/metrics/prometheus.ts'
import { testClock } from '../support/clock.ts'

const read = (path) => readFileSync(path, 'utf8')

function census(step: string, blocked: number, reason = 'Quota') {
  const record = (name, state) => ({ spec: { namespace: 'team', name }, status: state })
  const stuck = Array.from({ length: blocked }, (_, index) =>
    record(`web-${index}`, { phase: 'Blocked', reason, since: 1000 * (index + 1) }),
  )
  return takeCensus(step, [record('fine', { phase: 'Available' }), ...stuck], 0)
}

const sweep = (cluster: string, members = {}) => ({
  cluster,
  reached: true,
  isFinished: true,
  failedSteps: [],
  census: [],
  ...members,
})

function serving() {
  const metrics = new ServeMetrics([], testClock(9000))
  const text = (clusters: string[], steps: object = { s: {}, t: {} }) => {
    const members = new Map(clusters.map((name) => [name, { cluster: { steps } }]))
    const fleet = { members, file: { config: { sweepSeconds: 300 } } }
    return metrics.text({ fleet, isCurrent: true, linesLost: 0 })
  }
  const samples = async (name: string, ...fleet) =>
    (await text(...fleet)).split('\n').filter((line) => line.startsWith(`${name}{`))
  return { metrics, text, samples }
}

it("keeps a cluster's stuck objects through its outage, until they are mended or their step is gone", async () => {
  const { metrics, samples } = serving()
  const stuck = (...steps) => samples('pawl_stuck_since_timestamp_seconds', ['a'], ...steps)
  expect(await samples('pawl_cluster_up', ['a'])).toEqual([])
  metrics.note(sweep('a', { census: [census('s', 1), census('t', 1, 'Say "no"\n')] }))
  metrics.note(sweep('a', { reached: false, failedSteps: ['s'] }))
  expect(await samples('pawl_cluster_up', ['a'])).toEqual(['pawl_cluster_up{cluster="a"} 0'])
  expect(await samples('pawl_step_not_swept', ['a'])).toEqual([])
  expect(await stuck()).toEqual([
    expect.stringContaining(
      '{cluster="a",step="s",namespace="team",name="web-0",reason="Quota"} 1',
    ),
    expect.stringContaining(String.raw`reason="Say \"no\"\n"} 1`),
  ])
  metrics.note(sweep('a', { census: [census('s', 0)] }))
  expect(await stuck()).toEqual([expect.stringContaining('step="t"')])
  expect(await stuck({ s: {} })).toEqual([])
  expect(await samples('pawl_objects', ['a'])).toEqual([
    'pawl_objects{cluster="a",step="s",phase="Available"} 1',
  ])
})

it('names a step that failed in any part of a sweep, until a whole sweep goes well', async () => {
  const { metrics, samples } = serving()
  metrics.note(sweep('a', { failedSteps: ['s'], isFinished: false }))
  metrics.note(sweep('a'))
  metrics.note(sweep('a', { isFinished: false }))
  expect(await samples('pawl_step_not_swept', ['a'])).toEqual([
    'pawl_step_not_swept{cluster="a",step="s"} 1',
  ])
  metrics.note(sweep('a'))
  expect(await samples('pawl_step_not_swept', ['a'])).toEqual([])
})

it('names 2,000 stuck objects of 1,000 clusters, some of each, and counts the rest', async () => {
  const { metrics, samples } = serving()
  const clusters = Array.from({ length: 1000 }, (_, index) => `c${index}`)
  for (const name of clusters) metrics.note(sweep(name, { census: [census('s', 30)] }))
  const named = await samples('pawl_stuck_since_timestamp_seconds', clusters)
  expect(named.map((line) => /cluster="(\w+)"/.exec(line)[1])).toEqual(
    clusters.flatMap((name) => [name, name]),
  )
  expect(await samples('pawl_stuck_overflow', clusters)).toEqual(
    clusters.map((name) => `pawl_stuck_overflow{cluster="${name}",step="s"} 28`),
  )
})

it('in Lambda, a sweep counts the objects and logs those that are stuck', () => {
  const report = sweep('a', { census: [census('s', 22), census('t', 3, 'Paused')] })
  expect(sweepMetrics({ app: 'pawl', stage: 'dev', now: 0 }, [report])).toMatchObject({
    ObjectsAvailable: [2],
    ObjectsBlocked: [25],
    ObjectsFailed: [0],
    ObjectsStuck: [22],
  })
  const logs = []
  logCensus(
    createLogger((entry) => logs.push(entry)),
    report,
  )
  const where = { cluster: 'a', step: 's' }
  expect(logs).toMatchObject([
    { msg: 'census', cluster: 'a', objects: { s: { Available: 1, Blocked: 22 } } },
    { msg: 'stuck', ...where, namespace: 'team', name: 'web-0', since: '1970-01-01T00:00:01.000Z' },
    ...Array(19).fill({ msg: 'stuck', phase: 'Blocked', reason: 'Quota' }),
    { msg: 'more stuck', ...where, count: 2 },
  ])
})

it('the manual names every metric, and the rules and Grafana read no other', async () => {
  const served = (await serving().text([])).match(/(?<=^# TYPE )\w+/gm)
  expect(served.filter((name) => !read('docs/alerts.md').includes(`\`${name}\``))).toEqual([])
  const shipped = read('deploy/chart/files/alerts.yaml') + read('deploy/grafana.json')
  const used = shipped.match(/\bpawl_\w+/g).map((name) => name.replace(/_bucket$/, ''))
  expect(served).toEqual(expect.arrayContaining(used))
})

const alerts = parse(read('deploy/chart/files/alerts.yaml'))
  .groups.flatMap(({ rules }) => rules)
  .filter(({ alert }) => alert)

it.each(alerts)('$alert links to its remedy, has a test, and advises only real flags', (rule) => {
  const { alert, annotations } = rule
  expect(annotations.runbook_url).toBe(`docs/alerts.md#${alert.toLowerCase()}`)
  expect(read('docs/alerts.md')).toContain(`\n### ${alert}\n`)
  expect(read('test/alerts/rules.yaml')).toContain(annotations.runbook_url)
  const words = /`pawl (.*)`/.exec(annotations.description)?.[1].split(' ') ?? []
  const { options } = words.reduce(
    (command, word) => command.commands.find((each) => each.name() === word) ?? command,
    createProgram({}),
  )
  const flags = words.filter((word) => word.startsWith('--'))
  expect(options.map(({ long }) => long)).toEqual(expect.arrayContaining(flags))
})
