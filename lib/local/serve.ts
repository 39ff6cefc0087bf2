import { sqsClient } from '../aws/sqs.ts'
import { InputError, messageOf } from '../base/errors.ts'
import type { Logger } from '../base/log.ts'
import { openFileDirectory } from '../config/directory.ts'
import { secretSources } from '../config/sources.ts'
import { localSqsClient } from './fleet/embedded-sqs.ts'
import { type FleetOptions, type RunningFleet, startFleet } from './fleet/fleet.ts'
import { inProcessFunctions } from './fleet/in-process.ts'

const RELOAD_SECONDS = 10

export interface ServeOptions {
  config: string
  listen: { host: string; port: number }
  sqsEndpoint?: string | undefined
  queuePrefix?: string | undefined
  env: NodeJS.ProcessEnv
  log: Logger
}

export interface Serving extends RunningFleet {
  /** Also happens by itself. A bad file is logged, and the last good one stays in force. */
  reload(): Promise<void>
}

/** The webhook, the workers and the sweep in this process. */
export async function serve(options: ServeOptions): Promise<Serving> {
  const { env, log, sqsEndpoint } = options
  const directory = await openFileDirectory(options.config, {
    ...secretSources(env),
    allowLoopback: true,
  })
  const fleet = await startFleet({
    config: () => directory.file.config,
    functions: (wiring) => inProcessFunctions({ directory, log }, wiring),
    sqs: sqsEndpoint === undefined ? undefined : sharedSqs(sqsEndpoint, env),
    queuePrefix: options.queuePrefix,
    listen: options.listen,
    log,
  }).catch((error) => {
    if (error instanceof InputError || sqsEndpoint === undefined) throw error
    throw new InputError(
      `Cannot set up the queues at ${sqsEndpoint}: ${messageOf(error)}. Check --sqs-endpoint and the AWS credentials.`,
    )
  })

  const reload = (): Promise<void> =>
    directory
      .reload()
      .catch((error) => log.error('configuration not reloaded', { error: messageOf(error) }))
  const timer = setInterval(reload, RELOAD_SECONDS * 1000)
  return {
    ...fleet,
    reload,
    stop(drainSeconds) {
      clearInterval(timer)
      return fleet.stop(drainSeconds)
    },
  }
}

/** A stand-in on loopback gets dummy credentials; anything else gets the SDK's usual ones. */
export function sharedSqs(
  endpoint: string,
  env: NodeJS.ProcessEnv,
): NonNullable<FleetOptions['sqs']> {
  const { hostname } = new URL(endpoint)
  if (/^(127(\.\d+){3}|localhost|\[::1\])$/.test(hostname))
    return { endpoint, client: localSqsClient(endpoint) }
  const region = /(?:^|\.)sqs(?:-fips)?\.([a-z0-9-]+)\./.exec(hostname)?.[1] ?? env.AWS_REGION
  return { endpoint, client: sqsClient({ endpoint, region }) }
}
