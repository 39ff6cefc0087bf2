import { lazyParameters } from '../aws/lazy-parameters.ts'
import type { SecretSources } from './fleet-file.ts'

/** The process's environment, and SSM. Its client loads only if a reference needs it. */
export function secretSources(env: NodeJS.ProcessEnv, region?: string): SecretSources {
  const read = lazyParameters(region)
  return { env, readParameter: async (name) => (await read([name])).get(name) }
}
