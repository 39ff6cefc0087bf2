import type { SSMClient } from '@aws-sdk/client-ssm'

/** Resolves to the values of those parameters that exist, by name. */
export type ReadParameters = (names: readonly string[]) => Promise<Map<string, string>>

/** Reads SSM. The client is costly to load, so that waits for the first read. */
export function lazyParameters(region?: string): ReadParameters {
  let client: SSMClient | undefined
  return async (names) => {
    const { readParameters, ssmClient } = await import('./parameter.ts')
    client ??= ssmClient({ region })
    return readParameters(client, names)
  }
}
