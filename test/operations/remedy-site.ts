import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect } from 'vitest'
import { kubeObject } from '../../lib/clients/kube/objects.ts'
import { type ApiServer, startApiServer } from '../../lib/testing/api-server/start.ts'
import { adviceIn } from '../support/advice.ts'
import { adminKube, unique } from '../support/cluster.ts'
import { shell, terminalFor } from '../support/shell.ts'
import { project } from './apps.ts'

export let server: ApiServer

/** Gives a file its own `server`, with no CRD. */
export function bareServer() {
  beforeAll(async () => {
    server = await startApiServer()
  })
  afterAll(() => server?.stop())
}

// Not the default name, and one that a shell would split.
export const FILE = 'our fleet.yaml'
export const FLEET = `--config '${FILE}'`

/** An app of its own with one Note, connected in this mode. */
export async function site(mode = 'act', env = {}) {
  const name = unique('a')
  const app = project(name)
  const files = { 'pawl.config.ts': app.read('pawl.config.ts'), admin: server.kubeconfig }
  const terminal = terminalFor(server, files, env)
  const path = (file) => join(terminal.cwd, file)
  const run = (command) =>
    shell(
      command
        .replace('ADMIN', 'admin')
        .replace('STAGE', 'dev')
        .replace('--cluster NAME', '--cluster a')
        .replace('WEBHOOK', 'https://pawl.example'),
      terminal,
    ).ended
  const say = async (command) => (await run(command)).output
  const follow = async (message, start, more = '') => {
    const { status, output } = await run(`${adviceIn(message, start)} ${more}`)
    expect(status, output).toBe(0)
    return output
  }
  const edit = (file, from, to) =>
    writeFileSync(path(file), readFileSync(path(file), 'utf8').replace(from, to))
  const connected = await say(`pawl config connect a --mode ${mode} ${FLEET}`)
  const ref = { namespace: 'default', name: 'n' }
  await adminKube(server).create(app.note, { metadata: ref, spec: {} })
  const note = () => adminKube(server).get(app.note, ref, kubeObject)
  const invoke = () => say(`pawl invoke pin default/n ${FLEET}`)
  return { name, path, run, say, follow, edit, connected, note, invoke }
}
