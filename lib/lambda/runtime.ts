import { sqsClient, sqsQueue } from '../aws/sqs.ts'
import { systemClock } from '../base/clock.ts'
import { createLogger, jsonLines } from '../base/log.ts'
import { type Directory, openFileDirectory } from '../config/directory.ts'
import { secretSources } from '../config/sources.ts'
import type { Engine } from '../engine/engine.ts'
import { readEnvironment } from './environment.ts'

export interface Runtime {
  engine: Engine
  directory: Directory
}

/** Builds a function's parts at its first invocation, and keeps them while it is warm. */
export function onFirstUse<T>(build: (runtime: Runtime) => T): () => Promise<T> {
  let built: Promise<T> | undefined
  return () => {
    built ??= openRuntime(process.env).then(build)
    return built.catch((error) => {
      built = undefined
      throw error
    })
  }
}

async function openRuntime(env: NodeJS.ProcessEnv): Promise<Runtime> {
  const { PAWL_CONFIG, PAWL_QUEUE_URLS, PAWL_ALLOW_LOOPBACK: allowLoopback } = readEnvironment(env)
  return {
    engine: {
      queue: sqsQueue(sqsClient(), PAWL_QUEUE_URLS),
      clock: systemClock,
      log: createLogger(jsonLines(process.stdout)),
      random: Math.random,
    },
    directory: await openFileDirectory(PAWL_CONFIG, { ...secretSources(env), allowLoopback }),
  }
}
