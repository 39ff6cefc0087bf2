import type { SecretSources } from './fleet-file.ts'

/** The process's environment, and SSM. Its client loads only if a reference needs it. */
export function secretSources(env: NodeJS.ProcessEnv): SecretSources {
  return {
    env,
    readParameter: async (name) => (await import('../aws/parameter.ts')).readParameter(name),
  }
}
