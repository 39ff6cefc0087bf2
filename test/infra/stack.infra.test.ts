import { readFileSync } from 'node:fs'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import app from '../../lib/app.ts'
import { PHASES } from '../../lib/engine/outcome.ts'
import { countMetric, runMetrics, sweepMetrics } from '../../lib/runtime/metrics/embedded.ts'
import { METRICS } from '../../lib/runtime/metrics/names.ts'
import { stepNames } from '../support/app.ts'
import { type Graph, synthesize } from './graph.ts'
import { parameterArn, rules, subscriptions, workerNames } from './rules.ts'

const TOPIC = 'arn:aws:sns:eu-west-1:123456789012:on-call'
const sender = (name) => `arn:aws:iam::123456789012:role/exporter-${name}`
const cluster = (name, steps = {}) => ({
  kubeconfig: 'env:UNREAD',
  intake: { sender: sender(name) },
  steps,
})

const FULL = {
  sweepSeconds: 90,
  deploy: {
    region: 'eu-west-1',
    vpc: { subnets: ['subnet-0a', 'subnet-0b'], securityGroups: ['sg-0c'] },
    alarmTopic: TOPIC,
    functions: { 'ensure-image': { memoryMb: 2048, concurrency: 3 }, webhook: { concurrency: 20 } },
  },
  clusters: {
    'a-1': cluster('a-1', { 'clear-cpms-az': { timeoutSeconds: 200 } }),
    a1: cluster('a1', { 'ensure-image': { timeoutSeconds: 5 } }),
  },
}

const graphs: Record<string, Graph> = {}
beforeAll(async () => {
  graphs.production = await synthesize('production', FULL)
  graphs.dev = await synthesize('dev', { deploy: { region: 'us-east-2' }, clusters: {} })
})
afterAll(() => Promise.all(Object.values(graphs).map((graph) => graph.close())))

describe.each(['production', 'dev'])('stage %s', (stage) => {
  it.each(Object.keys(rules))('%s', (rule) => rules[rule](graphs[stage]))

  it('gives each step and the sweep a queue and a function of its own', () => {
    const graph = graphs[stage]
    expect(graph.all('Function')).toHaveLength(workerNames.length + 1)
    for (const name of [...stepNames, 'sweep']) {
      const batchSize = name === 'sweep' || name === 'import-image' ? 1 : 10
      const mapping = graph.one('EventSourceMapping', { eventSourceArn: graph.queue(name).arn })
      expect(mapping).toMatchObject({ functionName: graph.lambda(name).arn, batchSize })
      expect(mapping.scalingConfig.maximumConcurrency).toBeGreaterThanOrEqual(2)
    }
    for (const { name, timeoutSeconds } of app.steps) {
      expect(graph.lambda(name).timeout).toBeGreaterThanOrEqual(timeoutSeconds + 15)
    }
  })

  it("keeps within AWS's limits, on Node 24 and arm64", () => {
    const graph = graphs[stage]
    for (const lambda of graph.all('Function')) {
      expect(lambda).toMatchObject({ runtime: 'nodejs24.x', architectures: ['arm64'] })
      expect(lambda.timeout).toBeLessThanOrEqual(900)
      expect(JSON.stringify(lambda.environment.variables).length).toBeLessThan(4096)
      expect(graph.one('LogGroup', { name: lambda.loggingConfig.logGroup }).retentionInDays).toBe(
        30,
      )
    }
    const ids = graph.resources.map(({ type, id }) => `${type} ${id}`)
    expect(new Set(ids).size).toBe(ids.length)
  })

  it('tells each function of just the queues that it may send to, and allows no loopback', () => {
    const graph = graphs[stage]
    for (const { environment, role } of graph.all('Function')) {
      const ours = Object.keys(environment.variables).filter((name) => !name.startsWith('SST_'))
      expect(ours.sort()).toEqual(['PAWL_BATCH_SIZE', 'PAWL_QUEUE_URLS', 'PAWL_STAGE'])
      const allowed = workerNames
        .filter((name) => graph.allows(role, 'sqs:SendMessage', graph.queue(name).arn))
        .map((name) => [name, graph.queue(name).url])
      expect(JSON.parse(environment.variables.PAWL_QUEUE_URLS)).toEqual(Object.fromEntries(allowed))
    }
  })

  it('opens one URL, on a function that can read no kubeconfig', () => {
    const graph = graphs[stage]
    const { name, role } = graph.lambda('webhook')
    expect(graph.all('FunctionUrl')).toMatchObject([{ functionName: name }])
    expect(graph.all('FunctionUrl')[0].cors).toBeUndefined()
    // Invoked directly, it could be handed an event that passes for an intake queue's.
    expect(graph.all('Permission').sort((a, b) => a.action.length - b.action.length)).toMatchObject(
      [
        { function: name, action: 'lambda:InvokeFunction', invokedViaFunctionUrl: true },
        { function: name, action: 'lambda:InvokeFunctionUrl' },
      ],
    )
    const mayRead = (path) => graph.allows(role, 'ssm:GetParameters', parameterArn(graph, path))
    expect(mayRead(`/pawl/${stage}/webhook/head`)).toBe(true)
    expect(mayRead(`/pawl/${stage}/workers/kubeconfigs/a1/0-0`)).toBe(false)
  })

  it('watches every queue and function, and only metrics that are published', () => {
    const graph = graphs[stage]
    const alarms = graph.all('MetricAlarm')
    const read = alarms.flatMap(
      (each) => each.metricQueries?.flatMap((one) => one.metric ?? []) ?? each,
    )
    const watched = (metric, dimension) =>
      read
        .filter(({ metricName }) => metricName === metric)
        .map(({ dimensions }) => dimensions[dimension])
        .sort()
    const queues = subscriptions(graph).map(({ queue }) => queue.name)
    const functions = graph.all('Function').map(({ name }) => name)
    expect(watched('ApproximateNumberOfMessagesVisible', 'QueueName')).toEqual(
      queues.map((name) => `${name}-dlq`).sort(),
    )
    expect(watched('ApproximateAgeOfOldestMessage', 'QueueName')).toEqual(queues.sort())
    expect(watched('Errors', 'FunctionName')).toEqual(functions.sort())
    expect(watched('Throttles', 'FunctionName')).toEqual(functions)
    expect(watched('Invocations', 'FunctionName')).toEqual(functions)
    expect(graph.one('MetricAlarm', { metricName: 'ClustersSwept' })).toMatchObject({
      comparisonOperator: 'LessThanThreshold',
      treatMissingData: 'missing',
      insufficientDataActions: stage === 'production' ? [TOPIC] : [],
    })
    expect(watched('ClustersUnreachable', 'Stage')).toEqual(Array(4).fill(stage))
    expect(watched('ObjectsStuck', 'Stage')).toEqual([stage])
    expect(graph.one('MetricAlarm', { metricName: 'CredentialDaysLeft' })).toMatchObject({
      statistic: 'Minimum',
      comparisonOperator: 'LessThanThreshold',
      threshold: 10,
    })
    for (const { alarmActions } of alarms) {
      expect(alarmActions).toEqual(stage === 'production' ? [TOPIC] : [])
    }

    const published = publishedSeries(stage)
    // Each is billed, so their number must not grow with the steps times the phases.
    expect(published).toHaveLength(13 + PHASES.length + stepNames.length)
    const { widgets } = JSON.parse(graph.one('Dashboard', {}).dashboardBody)
    const drawn = widgets.flatMap(({ properties }) => properties.metrics)
    const ours = drawn.filter(([namespace]) => namespace === 'pawl').map((each) => each.join(' '))
    expect(ours.sort()).toEqual(published.sort())
    for (const { namespace, metricName, dimensions } of read) {
      const series = [namespace, metricName, ...Object.entries(dimensions).flat()]
      expect(drawn).toContainEqual(series)
    }
  })

  it('gives each function a zip of its own', () => {
    const graph = graphs[stage]
    const zips = graph.all('Function').map((lambda) => readFileSync(graph.zipOf(lambda), 'base64'))
    expect(new Set(zips).size).toBe(workerNames.length + 1)
  })
})

it('protects a production stage and retains its queues, and no other', () => {
  const retained = ({ resources }) => resources.filter(({ isRetained }) => isRetained)
  expect(graphs.production.app.protect).toBe(true)
  expect(retained(graphs.production)).toEqual(graphs.production.all('Queue'))
  expect(graphs.dev.app.protect).toBe(false)
  expect(retained(graphs.dev)).toEqual([])
})

it('puts the functions that call clusters in the VPC, and the webhook outside', () => {
  for (const name of workerNames) {
    expect(graphs.production.lambda(name).vpcConfig).toEqual({
      subnetIds: ['subnet-0a', 'subnet-0b'],
      securityGroupIds: ['sg-0c'],
    })
    expect(graphs.dev.lambda(name).vpcConfig).toBeUndefined()
  }
  expect(graphs.production.lambda('webhook').vpcConfig).toBeUndefined()
})

it("sizes functions by fleet.yaml, and never below a step's own time limit", () => {
  const { production, dev } = graphs
  expect(production.lambda('clear-cpms-az').timeout).toBe(220)
  expect(production.lambda('ensure-image')).toMatchObject({ memorySize: 2048, timeout: 80 })
  const eventSourceArn = production.queue('ensure-image').arn
  const { scalingConfig } = production.one('EventSourceMapping', { eventSourceArn })
  expect(scalingConfig).toEqual({ maximumConcurrency: 3 })
  expect(production.lambda('webhook').reservedConcurrentExecutions).toBe(20)
  expect(dev.all('Function').filter((each) => each.reservedConcurrentExecutions)).toMatchObject([
    { name: 'pawl-dev-webhook', reservedConcurrentExecutions: 50 },
  ])
})

it('notifies nobody as its new alarms, which have no data yet, are first evaluated', () => {
  const alarms = graphs.production.all('MetricAlarm')
  expect(alarms.length).toBeGreaterThan(workerNames.length)
  // Each begins with insufficient data, and notifies only as it changes its state.
  const firstActions = ({ treatMissingData, alarmActions, okActions = [] }) =>
    ({ breaching: alarmActions, notBreaching: okActions, missing: [] })[treatMissingData]
  expect(alarms.flatMap(firstActions)).toEqual([])
})

it('raises a new alarm for each larger share of 1,000 clusters that is down', () => {
  const raisedBy = (down) => {
    const values = Array.from({ length: 1000 }, (_, index) => {
      const report = { reached: index >= down, isFinished: true, failedSteps: [], census: [] }
      const earlierPart = { ...report, reached: true, isFinished: false }
      return sweepMetrics({ app: 'pawl' }, [earlierPart, report]).ClustersUnreachable
    }).flat()
    const Sum = values.reduce((sum, value) => sum + value)
    const statistics = { Sum, Average: Sum / values.length }
    return graphs.production
      .all('MetricAlarm')
      .filter(({ metricName }) => metricName === 'ClustersUnreachable')
      .filter(({ statistic, threshold }) => statistics[statistic] > threshold).length
  }
  expect([0, 1, 50, 51, 251, 501].map(raisedBy)).toEqual([0, 1, 1, 2, 3, 4])
})

it('lets the runaway alarm grow with the fleet', () => {
  const alarm = graphs.production.one('MetricAlarm', {
    name: 'pawl-production-ensure-server-runaway',
  })
  // Six minutes are three of this stage's sweeps.
  expect(alarm).toMatchObject({
    threshold: 10 * 360,
    evaluationPeriods: 5,
    metricQueries: [
      { id: 'invocations', metric: { metricName: 'Invocations', period: 360, stat: 'Sum' } },
      { id: 'sweeps', metric: { metricName: 'ClustersSwept', period: 360, stat: 'Sum' } },
      { expression: 'invocations - 12 * FILL(sweeps, 0)', returnData: true },
    ],
  })
  // CloudWatch refuses these beside a query.
  expect([alarm.statistic, alarm.period, alarm.namespace].filter(Boolean)).toEqual([])
})

it('keeps the identity and the name of each resource of 0.1.0, so that none is replaced', () => {
  const released = readFileSync(new URL('resources-of-0.1.0.txt', import.meta.url), 'utf8')
  const now = graphs.production.resources.map(({ parentType, type, id, name, dashboardName }) => {
    // SST ends these names at random, and keeps the one that it first gave.
    const fixed = /:(Role|Schedule)$/.test(type) ? undefined : (name ?? dashboardName)
    return [parentType, type, id, fixed ?? '-'].join(' ')
  })
  const lines = released.trimEnd().split('\n')
  expect(lines.length).toBeGreaterThan(100)
  expect(lines.filter((line) => !now.includes(line))).toEqual([])
})

it('schedules the sweep in whole minutes, and tells it the period', () => {
  const graph = graphs.production
  const { scheduleExpression, state, target } = graph.one('Schedule', {})
  expect([scheduleExpression, state]).toEqual(['rate(2 minutes)', 'ENABLED'])
  expect(target.arn).toBe(graph.lambda('sweep').arn)
  expect(target.input).toBe('{"time":"<aws.scheduler.scheduled-time>","everySeconds":120}')
  expect(graph.grantsOf(target.roleArn)).toEqual([['lambda:InvokeFunction', target.arn]])
})

it("opens each intake queue to its cluster's exporter alone", () => {
  const graph = graphs.production
  for (const name of ['a-1', 'a1']) {
    const { arn, url } = graph.queue(`intake-${name}`)
    const { functionName } = graph.one('EventSourceMapping', { eventSourceArn: arn })
    expect(functionName).toBe(graph.lambda('webhook').arn)
    expect(JSON.parse(graph.one('QueuePolicy', { queueUrl: url }).policy).Statement).toEqual([
      {
        Effect: 'Allow',
        Principal: { AWS: sender(name) },
        Action: ['sqs:GetQueueUrl', 'sqs:SendMessage'],
        Resource: arn,
      },
    ])
  }
  expect(graph.all('QueuePolicy')).toHaveLength(2)
  expect(graphs.dev.all('Queue')).toHaveLength(2 * workerNames.length)
})

/** Every series that the functions' log lines can make CloudWatch bill. */
function publishedSeries(stage: string): string[] {
  const origin = { app: 'pawl', stage, now: 0 }
  const runs = PHASES.map((phase) => ({ outcome: { phase }, durationMs: 1, secondsToAvailable: 1 }))
  const lines = [
    ...stepNames.map((step) => runMetrics(origin, step, runs)),
    sweepMetrics(origin, [{ reached: true, isFinished: true, failedSteps: [], census: [] }]),
    countMetric(origin, METRICS.configReadFailures, 1),
    countMetric(origin, METRICS.credentialDaysLeft, 1),
  ]
  const series = lines.flatMap((line) =>
    line._aws.CloudWatchMetrics.flatMap(({ Namespace, Metrics, Dimensions }) =>
      Metrics.flatMap(({ Name }) =>
        Dimensions.map((keys) => [Namespace, Name, ...keys.flatMap((key) => [key, line[key]])]),
      ),
    ),
  )
  return [...new Set(series.map((each) => each.join(' ')))]
}
