export const METRICS_TYPE = 'text/plain; version=0.0.4; charset=utf-8'

/** Each is what follows the metric's name, such as `{step="a"}` or `_sum{step="a"}`, and a value. */
export type Samples = [labels: string, value: number][]

/** One metric in Prometheus's text format. */
export function metric(
  name: string,
  help: string,
  values: number | Samples,
  type: 'counter' | 'gauge' | 'histogram' = name.endsWith('_total') ? 'counter' : 'gauge',
): string[] {
  const samples: Samples = typeof values === 'number' ? [['', values]] : values
  return [
    `# HELP ${name} ${help}`,
    `# TYPE ${name} ${type}`,
    ...samples.map(([labels, value]) => `${name}${labels} ${value}`),
  ]
}
