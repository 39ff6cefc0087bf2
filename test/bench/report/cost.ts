import app from '../../../lib/app.ts'
import { requeueDelay } from '../../../lib/engine/backoff.ts'
import { PHASES, progressing } from '../../../lib/engine/outcome.ts'
import { planDeployment } from '../../../lib/runtime/config/deployment.ts'
import { fleetSchema } from '../../../lib/runtime/config/schema.ts'
import { METRICS } from '../../../lib/runtime/metrics/names.ts'
import { judge } from '../results.ts'
import { sum } from '../sampling.ts'

/** Dollars in us-east-1, with no free tier. docs/performance.md dates them. */
const PRICE = {
  gbSecond: 0.0000133334,
  invocation: 0.2e-6,
  sqsRequest: 0.4e-6,
  fairRequest: 0.5e-6,
  logGb: 0.5,
  metric: 0.3,
  alarm: 0.1,
  dashboard: 3,
  natMonth: (0.045 + 0.005) * 730,
  natGb: 0.045,
}

/** What one machine cannot measure. */
export const ASSUMED = { callSeconds: 0.02, buildSeconds: 60, livesPerDay: 1 }

const DAY = 86_400
const MONTH = 30 * DAY
const ONE_CPU_MB = 1769
const POLLERS = 5
const POLL_SECONDS = 20
const SSM_STANDARD_PARAMETERS = 10_000

const config = fleetSchema(app).parse({
  clusters: { any: { kubeconfig: 'env:K', tokens: ['env:T'], steps: { 'ensure-server': {} } } },
})
const plan = planDeployment(app, { path: '', config }, 'model', { AWS_REGION: 'us-east-1' })
const FUNCTIONS = [...plan.steps, plan.sweep, plan.webhook]
/** Without a step that is newer than the figures. */
export const measuredFunctions = ({ looks }) => [
  ...plan.steps.filter(({ name }) => name in looks),
  plan.sweep,
  plan.webhook,
]
const planOf = (name: string) => FUNCTIONS.find((each) => each.name === name)

/** Looks while a server builds, by the engine's own backoff. */
function looksWithin(seconds: number): number {
  let looks = 0
  for (let now = 0; now < seconds * 1000; looks++) {
    now +=
      1000 * requeueDelay(progressing('Building', ''), { now, since: 0, failures: 0, jitter: 0 })
  }
  return looks
}

/** A small function gets a share of one CPU, and waits once for calls that overlap. */
export function billedSeconds({ cpuMs, roundTrips }, memoryMb: number): number {
  return cpuMs / 1000 / Math.min(memoryMb / ONE_CPU_MB, 1) + roundTrips * ASSUMED.callSeconds
}

/** One cluster's work: each function's measured use, and how often a second that happens. */
function workOf({ looks, resyncs, sweep, life, buildSeconds }, isBusy: boolean) {
  const settled = [
    { name: 'sweep', use: sweep, rate: 1 / config.sweepSeconds },
    ...Object.entries(resyncs).map(([name, use]) => ({
      name,
      use,
      rate: use.messages / config.resyncSeconds,
    })),
  ]
  if (!isBusy) return settled
  const rate = (sum(Object.values(looks).map(({ objects }) => objects)) * ASSUMED.livesPerDay) / DAY
  const moreLooks = looksWithin(ASSUMED.buildSeconds) - looksWithin(buildSeconds)
  const stretch = 1 + moreLooks / life['ensure-server'].invocations
  return [
    ...settled,
    ...Object.entries(life).map(([name, use]) => ({
      name,
      use,
      rate: name === 'ensure-server' ? rate * stretch : rate,
    })),
  ]
}

/** Dollars a month, by line. `memoryMb` tries one size for every function. */
export function monthlyCost(usage, clusters: number, isBusy: boolean, memoryMb?: number) {
  const total = (of) =>
    MONTH * clusters * sum(workOf(usage, isBusy).map(({ name, use, rate }) => rate * of(use, name)))
  const steps = Object.keys(usage.looks).length
  const queues = steps + 1
  const series = 2 * PHASES.length + Object.keys(METRICS).length - 1 + steps
  // A runaway alarm reads two metrics, and is billed for each.
  const alarms = 2 * queues + 4 * measuredFunctions(usage).length + 7
  const pawl = {
    'Lambda time': total((use, name) => {
      const size = memoryMb ?? planOf(name).memoryMb
      return ((billedSeconds(use, size) * size) / 1024) * PRICE.gbSecond
    }),
    'Lambda requests': total((use) => use.invocations * PRICE.invocation),
    // A batch is received once and deleted once.
    'SQS messages': total(
      (use, name) =>
        (use.sends + (name === 'webhook' ? 0 : 2 * use.invocations)) * PRICE.fairRequest,
    ),
    'SQS idle polling': ((queues * POLLERS * MONTH) / POLL_SECONDS) * PRICE.sqsRequest,
  }
  const around = {
    'CloudWatch metrics, alarms and dashboard':
      series * PRICE.metric + alarms * PRICE.alarm + PRICE.dashboard,
    'CloudWatch logs': total((use) => (use.logBytes / 1e9) * PRICE.logGb),
    'NAT gateway, if there is one':
      PRICE.natMonth +
      total((use, name) => (name === 'webhook' ? 0 : use.bytes / 1e9) * PRICE.natGb),
  }
  return { pawl, around }
}

export function costMeasure(usage) {
  const dollars = sum(Object.values(monthlyCost(usage, 100, false).pawl))
  const title = 'A month of 10,000 settled objects, before NAT and CloudWatch (a model)'
  return judge({ title, unit: 'dollars', pawl: [dollars], most: 10 })
}

/** The number of clusters at which a fleet meets each limit, the nearest first. */
export function limits(usage) {
  const clustersAt = (limit: number, of) =>
    [false, true].map((isBusy) =>
      Math.floor(limit / sum(workOf(usage, isBusy).map((each) => each.rate * of(each)))),
    )
  const slots = ({ name, concurrency }) => ({
    limit: `The ${concurrency} invocations at once of \`${name}\``,
    clusters: clustersAt(concurrency, (each) =>
      each.name === name ? billedSeconds(each.use, planOf(name).memoryMb) : 0,
    ),
    remedy: `Raise \`deploy.functions.${name}.concurrency\``,
  })
  const all = [
    slots(planOf('ensure-server')),
    slots(plan.sweep),
    {
      limit: `SSM's ${SSM_STANDARD_PARAMETERS.toLocaleString('en')} standard parameters, if no kubeconfig takes more than one`,
      clusters: [SSM_STANDARD_PARAMETERS, SSM_STANDARD_PARAMETERS],
      remedy: 'Deploy in a second account or region',
    },
  ]
  return all.sort((a, b) => a.clusters[1] - b.clusters[1])
}
