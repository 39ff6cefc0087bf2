import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { delimiter, resolve } from 'node:path'
import { codeOf, InputError } from '../base/errors.ts'
import type { App } from '../engine/contract/app.ts'
import { readDeployable } from '../runtime/config/deployable.ts'
import { planDeployment } from '../runtime/config/deployment.ts'
import { readFleetFile } from '../runtime/config/fleet-file.ts'
import { secretSources } from '../runtime/config/sources.ts'
import { buildFunctions } from './build.ts'
import { runPush } from './config/push.ts'
import { EXIT, type Terminal } from './terminal.ts'

/** The one that the stack is tested with. */
export const SST_VERSION = '4.17.2'

/** Runs an SST command on a checked fleet.yaml and a fresh build. A deploy ends with a push. */
export async function runSst(
  passed: readonly string[],
  { stage, config }: { stage: string; config: string },
  terminal: Terminal,
): Promise<void> {
  if (!existsSync('sst.config.ts')) {
    throw new InputError(
      "This folder has no sst.config.ts. Run this in your project's folder; `pawl init my-steps` makes one.",
    )
  }
  const app = await terminal.app()
  const isDeploy = passed[0] === 'deploy'
  await checkFleet(app, { stage, config, isDeploy }, terminal.env)

  await buildFunctions(app, 'dist')
  const env = {
    SST_TELEMETRY_DISABLED: '1',
    ...terminal.env,
    PATH: [resolve('node_modules', '.bin'), terminal.env.PATH].join(delimiter),
    PAWL_FLEET: resolve(config),
    PAWL_BUILT_APP: app.name,
  }
  const sst = (args: readonly string[]): Promise<number> => run([...args, '--stage', stage], env)
  // SST skips the install if its components are unpacked, though their packages may be missing.
  const status = (await sst(['install'])) || (await sst(passed))
  if (status !== 0 || !isDeploy) return terminal.setExitCode(status)
  // Afterwards, so that a new step has its queue before anything is routed to it.
  await runPush({ stage, config }, terminal)
}

/** Only a deploy needs the secrets. */
export async function checkFleet(
  app: App,
  { stage, config, isDeploy }: { stage: string; config: string; isDeploy: boolean },
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const file = await readFleetFile(config, app)
  planDeployment(app, file, stage, env)
  if (isDeploy) await readDeployable(file, secretSources(env))
}

async function run(args: string[], env: NodeJS.ProcessEnv): Promise<number> {
  const child = spawn('sst', args, { env, stdio: 'inherit' })
  // Ctrl-C reaches the child too, which needs time to release SST's lock.
  const wait = (): void => undefined
  const passOn = (): void => void child.kill('SIGTERM')
  process.on('SIGINT', wait).on('SIGTERM', passOn)
  try {
    await once(child, 'exit')
  } catch (cause) {
    if (codeOf(cause) !== 'ENOENT') throw cause
    const message = `SST is not installed. Run: npm install --save-dev --save-exact sst@${SST_VERSION}`
    throw new InputError(message, { cause })
  } finally {
    process.off('SIGINT', wait).off('SIGTERM', passOn)
  }
  return child.exitCode ?? EXIT.unfinished
}
