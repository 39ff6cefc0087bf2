import { canonicalJson, sameJson } from '../../../base/json.ts'
import { usualConcurrency } from '../sizes.ts'
import { entryOf, type WebhookIndex, type WorkersIndex } from './layout.ts'

interface Indexes {
  workers: WorkersIndex | undefined
  webhook: WebhookIndex | undefined
}

type Entry = WorkersIndex['clusters'][string]

/** One line for each difference. Tokens are counted, and kubeconfigs and parameters only named. */
export function describeChanges(before: Indexes, after: Indexes): string[] {
  const timing = before.workers
    ? differences('', before.workers, after.workers, ['resyncSeconds', 'graceSeconds'])
    : []
  const names = keysOf(before.workers?.clusters, after.workers?.clusters)
  return [
    ...timing.map((change) => `~ ${change}`),
    ...names.flatMap((name) => clusterLines(name, before, after)),
    ...growthLines(before, after),
  ]
}

/** A push cannot change the functions themselves. */
function growthLines(before: Indexes, after: Indexes): string[] {
  if (!before.workers || !after.workers) return []
  const [old, next] = [usualConcurrency(before.workers), usualConcurrency(after.workers)]
  return next > old ? [`~ default concurrency ${old} → ${next}, once you deploy again`] : []
}

function clusterLines(name: string, before: Indexes, after: Indexes): string[] {
  const [old, next] = [before, after].map(({ workers }) => workers && entryOf(workers, name))
  const [oldTokens = [], tokens = []] = [before, after].map(
    ({ webhook }) => webhook && entryOf(webhook, name)?.tokenHashes,
  )
  if (!next) return [`- ${name}`]
  if (!old) {
    const steps = Object.entries(next.steps).map(([step, { mode }]) => `${step} (${mode})`)
    const paused = next.paused ? ', paused' : ''
    return [`+ ${name}: ${steps.join(', ') || 'no steps'}; ${count(tokens)}${paused}`]
  }
  const added = tokens.filter((token) => !oldTokens.includes(token))
  const removed = oldTokens.filter((token) => !tokens.includes(token))
  return [
    ...(old.kubeconfig.id === next.kubeconfig.id ? [] : ['kubeconfig, CAs or proxy replaced']),
    ...(added.length > 0 ? [`${count(added)} added`] : []),
    ...(removed.length > 0 ? [`${count(removed)} removed`] : []),
    ...differences('', old, next, ['paused', 'allowedHosts']),
    ...keysOf(old.steps, next.steps).flatMap((step) => stepChanges(step, old, next)),
  ].map((change) => `~ ${name}: ${change}`)
}

function stepChanges(step: string, before: Entry, after: Entry): string[] {
  const [old, next] = [before.steps[step], after.steps[step]]
  if (!next) return [`${step} removed`]
  if (!old) return [`${step} added (${next.mode})`]
  return [
    ...differences(`${step}.`, old, next, ['mode', 'paused', 'namespaces', 'timeoutSeconds']),
    ...keysOf(old.params, next.params)
      .filter((key) => !sameJson(old.params[key], next.params[key]))
      .map((key) => `${step}.params.${key} changed`),
  ]
}

function differences<T>(
  prefix: string,
  before: T,
  after: T | undefined,
  keys: (keyof T & string)[],
): string[] {
  const shown = (value: unknown): string =>
    typeof value === 'object' ? canonicalJson(value) : String(value ?? 'unset')
  return keys
    .filter((key) => !sameJson(before[key], after?.[key]))
    .map((key) => `${prefix}${key} ${shown(before[key])} → ${shown(after?.[key])}`)
}

function keysOf(before: object = {}, after: object = {}): string[] {
  return Object.keys({ ...before, ...after }).sort()
}

function count({ length }: readonly string[]): string {
  return `${length} token${length === 1 ? '' : 's'}`
}
