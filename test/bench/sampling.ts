import { setTimeout as sleep } from 'node:timers/promises'

/** Runs each side once a round, in an order that flips, so that drift in speed falls on all. */
export async function interleave(runs: number, sides: Record<string, () => Promise<unknown>>) {
  const names = Object.keys(sides)
  const samples = Object.fromEntries(names.map((name) => [name, []]))
  for (let run = 0; run < runs; run++) {
    for (const name of run % 2 ? names.toReversed() : names) samples[name].push(await sides[name]())
  }
  return samples
}

export async function secondsFor(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now()
  await work()
  return (performance.now() - started) / 1000
}

/** Linear between the two nearest values, so the median of an even count is their mean. */
export function quantile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b)
  const position = (sorted.length - 1) * share
  const [below, above] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]]
  return below + (above - below) * (position % 1)
}

export const median = (values: readonly number[]) => quantile(values, 0.5)

export const sum = (values: readonly number[]) => values.reduce((a, b) => a + b, 0)

export const pluck = (samples, key: string | number) => samples.map((each) => each[key])

export const numbered = (count: number, prefix: string) =>
  Array.from({ length: count }, (_, index) => `${prefix}-${index}`)

/** Works through the items, this many at a time. */
export async function eachOf(items: readonly unknown[], atOnce: number, work) {
  const left = items.values()
  const lane = async () => {
    for (const item of left) await work(item)
  }
  await Promise.all(Array.from({ length: atOnce }, lane))
}

export const PATIENCE_MS = 300_000

export async function pollUntil(
  everyMs: number,
  isSo: () => unknown,
  patienceMs = PATIENCE_MS,
): Promise<void> {
  const giveUp = Date.now() + patienceMs
  while (!(await isSo())) {
    if (Date.now() > giveUp) throw new Error(`Still not so after ${patienceMs / 1000} s: ${isSo}`)
    await sleep(everyMs)
  }
}
