import { sum } from '../sampling.ts'
import { costMeasure, limits, measuredFunctions, monthlyCost } from './cost.ts'

const FLEETS = [1, 100, 1000]
const MEMORY_SIZES = [256, 512, 1024]

export const figure = (value: number) =>
  value.toLocaleString('en', { maximumSignificantDigits: value < 1 ? 2 : 3 })

const dollars = (value: number) =>
  value.toLocaleString('en', { style: 'currency', currency: 'USD' })

const amount = (value: number, unit: string) =>
  unit === 'dollars' ? dollars(value) : `${figure(value)} ${unit}`

function withSpread({ median, min, max }, unit: string): string {
  return `${amount(median, unit)}${min === max ? '' : ` (${figure(min)}–${figure(max)})`}`
}

/** pawl, the baseline, their ratio, the limit and the verdict. */
function cells({ pawl, baseline, unit, ratio, mostRatio, most, verdict }): string[] {
  const limit = [mostRatio && `${mostRatio}×`, most !== undefined && amount(most, unit)]
  return [
    withSpread(pawl, unit),
    baseline ? withSpread(baseline, unit) : '',
    ratio ? `${figure(ratio)}×` : '',
    limit.filter(Boolean).join(', '),
    verdict ?? 'reported',
  ]
}

export const printedLines = (name: string, measures) =>
  measures.map((measure) => [name, measure.title, ...cells(measure)])

/** `alignment` has `l` or `r` for each column. */
function markdown(alignment: string, head: string[], body: unknown[][]): string {
  const line = (all: unknown[]) =>
    `| ${all.map((cell) => String(cell).replaceAll('|', '\\|')).join(' | ')} |`
  const rule = [...alignment].map((side) => (side === 'r' ? '--:' : '---'))
  return [line(head), `|${rule.join('|')}|`, ...body.map(line)].join('\n')
}

export function resultsTable(results): string {
  const lines = Object.entries(results).flatMap(([name, { runs, measures }]) =>
    measures.map((measure) => {
      const { title, baseline, peer } = measure
      const [pawl, floor, ratio, limit, verdict] = cells(measure)
      return [
        `\`${name}\``,
        title,
        pawl,
        baseline ? `${floor}: ${baseline.is}` : '',
        ratio,
        limit,
        verdict === 'miss' ? '**miss**' : verdict,
        runs,
        peer ? `${peer.name} ${peer.figure ?? `${peer.ratio}×`}` : '',
      ]
    }),
  )
  const head = ['Row', 'Measure', 'pawl', 'Baseline', 'Ratio', 'At most', 'Result', 'Runs']
  return markdown('llllrrlrl', [...head, 'Peer, in a separate run'], lines)
}

export function hardwareList(results): string {
  const rowsBySetting = new Map<string, string[]>()
  for (const [name, { date, hardware }] of Object.entries(results)) {
    const setting = `${date}, on ${hardware}`
    rowsBySetting.set(setting, [...(rowsBySetting.get(setting) ?? []), `\`${name}\``])
  }
  return [...rowsBySetting]
    .map(([setting, names]) => `- ${setting}: ${names.join(', ')}.`)
    .join('\n')
}

export function functionsTable(results): string {
  const { looks, resyncs, sweep, life } = results.usage.detail
  const median = (row: string, name: string) => figure(results[row].detail[name].median)
  const importPeak = results['import-memory']?.measures[0].pawl.max
  const underLoad = {
    'ensure-server': life['ensure-server'].peakMb,
    'import-image': importPeak,
    sweep: results.sweep?.measures[1].pawl.max,
  }
  const lines = measuredFunctions(results.usage.detail).map(({ name, memoryMb, batchSize }) => {
    const use = looks[name] ?? (name === 'sweep' ? sweep : life.webhook)
    return [
      `\`${name}\``,
      median('load', name),
      median('first-message', name),
      figure(use.cpuMs / use.invocations),
      figure(use.calls / use.invocations),
      figure(Math.max(use.peakMb, underLoad[name] ?? 0)),
      memoryMb,
      batchSize ?? '',
    ]
  })
  const cpu = ['Load, CPU ms', 'First message, CPU ms', 'Warm, CPU ms', 'Warm, calls']
  const table = markdown('lrrrrrrr', ['Function', ...cpu, 'Peak MB', 'Given MB', 'Batch'], lines)
  const { messages, cpuMs, peakMb } = resyncs['ensure-server']
  const size = looks['ensure-server'].objects / messages
  return `${table}\n\nIn a pack of ${Math.round(size)}, a reconcile of a server takes ${figure(cpuMs / size)} ms of CPU, and the process peaks at ${figure(peakMb)} MB.`
}

export function costTable({ usage: { detail } }): string {
  const fleets = FLEETS.flatMap((clusters) => [false, true].map((isBusy) => ({ clusters, isBusy })))
  const costs = fleets.map(({ clusters, isBusy }) => monthlyCost(detail, clusters, isBusy))
  const linesOf = (part: string) =>
    Object.keys(costs[0][part]).map((line) => [
      line,
      ...costs.map((each) => dollars(each[part][line])),
    ])
  const total = (title: string, parts: string[]) =>
    [
      title,
      ...costs.map((each) => dollars(sum(parts.flatMap((part) => Object.values(each[part]))))),
    ].map((cell) => `**${cell}**`)
  const head = fleets.map(
    ({ clusters, isBusy }) => `${figure(clusters)}, ${isBusy ? 'busy' : 'settled'}`,
  )
  const table = markdown(
    'lrrrrrr',
    ['Clusters', ...head],
    [
      ...linesOf('pawl'),
      total('Before NAT and CloudWatch', ['pawl']),
      ...linesOf('around'),
      total('In all', ['pawl', 'around']),
    ],
  )
  const { pawl, most, verdict } = costMeasure(detail)
  const bySize = MEMORY_SIZES.map(
    (size) =>
      `${dollars(sum(Object.values(monthlyCost(detail, 100, false, size).pawl)))} at ${size} MB`,
  )
  return (
    `${table}\n\n10,000 settled objects come to ${dollars(pawl.median)} before NAT and CloudWatch, against a limit of ${dollars(most)}: a ${verdict}.\n` +
    `With every function at one size, that would be ${bySize.join(', ')}.`
  )
}

export function limitsTable({ usage: { detail } }): string {
  const lines = limits(detail).map(({ limit, clusters, remedy }) => [
    limit,
    ...clusters.map((count) => count.toLocaleString('en', { maximumSignificantDigits: 2 })),
    remedy,
  ])
  return markdown('lrrl', ['Limit', 'Clusters, settled', 'Clusters, busy', 'Remedy'], lines)
}
