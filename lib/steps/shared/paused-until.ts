import * as z from 'zod'

const rfc3339 = z.iso.datetime({ offset: true })

/**
 * When the pause in HyperShift's `spec.pausedUntil` ends, in epoch milliseconds: `Infinity` if it
 * has no end, `undefined` if there is none. What is neither true nor a time pauses nothing.
 */
export function pauseEnd(pausedUntil: string | undefined, now: number): number | undefined {
  if (pausedUntil === 'true' || pausedUntil === 'True') return Number.POSITIVE_INFINITY
  const time = rfc3339.safeParse(pausedUntil).data
  return time !== undefined && Date.parse(time) > now ? Date.parse(time) : undefined
}
