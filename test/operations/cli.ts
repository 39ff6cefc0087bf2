import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { PassThrough } from 'node:stream'
import { CommanderError } from 'commander'
import { stringify } from 'yaml'
import { InputError, messageOf } from '../../lib/base/errors.ts'
import { createProgram } from '../../lib/cli/program.ts'
import type { Terminal } from '../../lib/cli/terminal.ts'
import type { KubeAccess } from '../../lib/clients/kube/kubeconfig.ts'
import { folderForFile } from '../support/files.ts'

interface Options {
  env?: NodeJS.ProcessEnv
  /** What a person types at the terminal. Without it, standard input is not one. */
  typed?: string
}

/** Starts the real program in this process, on a terminal of the test's own. */
export function start(args: string[], { env = {}, typed }: Options = {}) {
  const result = { code: 0, out: '', err: '' }
  const stream = (name: 'out' | 'err') =>
    new PassThrough().on('data', (chunk) => (result[name] += chunk))
  const interruption = new AbortController()
  const terminal = {
    env,
    stdin: Object.assign(new PassThrough().end(typed), { isTTY: typed !== undefined }),
    stdout: stream('out'),
    stderr: stream('err'),
    interrupted: () => interruption.signal,
    outliveOutput() {},
    setExitCode: (code: number) => (result.code = code),
  } as unknown as Terminal
  const ended = createProgram(terminal)
    .parseAsync(args, { from: 'user' })
    .catch((error) => {
      result.err += messageOf(error)
      result.code = error instanceof InputError || error instanceof CommanderError ? 2 : 3
    })
    .then(() => ({
      ...result,
      get lines() {
        return result.out
          .split('\n')
          .filter(Boolean)
          .map((line) => JSON.parse(line))
      },
    }))
  return { result, ended, interrupt: () => interruption.abort() }
}

export const pawl = (...args: string[]) => start(args).ended

/** A folder that lasts as long as the test file. */
export function scratch() {
  const folder = folderForFile()
  const path = (name: string) => join(folder, name)
  const write = (name: string, content: string | object) => {
    writeFileSync(path(name), typeof content === 'string' ? content : stringify(content))
    return path(name)
  }
  return { folder, path, write }
}

export function kubeconfigFor({ cluster, user }: Pick<KubeAccess, 'cluster' | 'user'>) {
  return {
    'current-context': 'test',
    clusters: [{ name: 'test', cluster }],
    users: [{ name: 'test', user }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
  }
}

/** One kubeconfig with a context for each of these accesses, by name. */
export function contextsOf(accesses) {
  const all = Object.entries(accesses)
  return {
    clusters: all.map(([name, { cluster }]) => ({ name, cluster })),
    users: all.map(([name, { user }]) => ({ name, user })),
    contexts: all.map(([name]) => ({ name, context: { cluster: name, user: name } })),
  }
}
