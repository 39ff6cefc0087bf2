import { readFileSync, writeFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { stringify } from 'yaml'
import { silentLogger } from '../../lib/base/log.ts'
import { packagePath } from '../../lib/base/package-root.ts'
import { loadApp } from '../../lib/cli/load-app.ts'
import { readAccess, readFleetFile } from '../../lib/runtime/config/fleet-file.ts'
import { ssmFleet } from '../../lib/runtime/config/ssm/directory.ts'
import { isPartName } from '../../lib/runtime/config/ssm/document.ts'
import { localAwsEnv } from '../../lib/testing/aws/embedded-sqs.ts'
import { servedWebhook } from '../forwarder/rig.ts'
import { adviceIn } from '../support/advice.ts'
import { testClock } from '../support/clock.ts'
import { adminAccess, until } from '../support/cluster.ts'
import { shell, terminalFor } from '../support/shell.ts'
import { startSsm } from '../support/ssm.ts'
import { TOKEN } from '../webhook/webhook.ts'
import { project } from './apps.ts'
import { kubeconfigFor } from './cli.ts'
import { bareServer, FILE, FLEET, server, site } from './remedy-site.ts'

// As remedies.faults.test.ts, for the messages of a cluster that joins a fleet or leaves it.
bareServer()

async function deployedSite() {
  const ssm = await startSsm()
  onTestFinished(ssm.close)
  const env = { ...localAwsEnv(ssm.endpoint), AWS_ENDPOINT_URL_SSM: ssm.endpoint }
  const made = await site('observe', env)
  const stack = { app: made.name, stage: 'dev' }
  const pushed = () =>
    ssmFleet({ stack, read: ssm.store.read, clock: testClock(), log: silentLogger })
  return { ...made, ssm, pushed }
}

// First, while the server has none.
test("a cluster without the records' CRD", async () => {
  const terminal = terminalFor(server, {
    'pawl.config.ts': project('first').read('pawl.config.ts'),
  })
  const status = () => shell('pawl status', terminal).ended
  const command = adviceIn((await status()).output, 'pawl manifests')
  await shell(`${command} | kubectl apply --server-side -f -`, terminal).ended
  await until(async () => (await status()).status === 0)
})

test("the dashboard's text for an empty fleet", async () => {
  const page = readFileSync('lib/operations/dashboard/page/app.tsx', 'utf8')
  const command = /Add one with (.*)\./.exec(page)[1].replace('NAME', 'a').replace('ADMIN', 'admin')
  const terminal = terminalFor(server, {
    'pawl.config.ts': project('empty').read('pawl.config.ts'),
    'fleet.yaml': 'clusters: {}',
    admin: server.kubeconfig,
  })
  const { output } = await shell(`${command} && cat fleet.yaml`, terminal).ended
  expect(output).toContain('file:a.kubeconfig')
})

test('the push after connect, after a part is lost, and after disconnect', async () => {
  const { ssm, pushed, connected, run, say, follow } = await deployedSite()
  await follow(connected, 'pawl config push')
  expect(await pushed().names()).toEqual(['a'])

  for (const name of [...ssm.values.keys()].filter(isPartName)) ssm.values.delete(name)
  const { message } = await pushed()
    .cluster('a')
    .catch((error) => error)
  expect(message).toContain('is incomplete')
  await run(`cp '${FILE}' fleet.yaml`)
  await follow(message, 'pawl config push')
  expect(await pushed().cluster('a')).toMatchObject({ name: 'a' })

  await follow(await say(`pawl config disconnect a ${FLEET}`), 'pawl config push')
  expect(await pushed().names()).toEqual([])
})

test('in-cluster, in a file that is pushed or is read outside a Pod', async () => {
  const { pushed, path, run, say, follow, edit } = await deployedSite()
  const app = await loadApp(path('pawl.config.ts'))
  const read = async () => readAccess(await readFleetFile(path(FILE), app), 'a', { env: {} })
  const push = `pawl config push --stage dev ${FLEET}`
  for (const complaint of [() => say(push), () => read().catch(({ message }) => message)]) {
    await run('rm a.kubeconfig')
    edit(FILE, 'file:a.kubeconfig', 'in-cluster')
    const message = await complaint()
    edit(FILE, 'in-cluster', /et it to (\S+?),? and/.exec(message)[1])
    await follow(message, 'pawl config connect a')
    expect((await read()).cluster.server).toBe(server.url)
  }
  expect((await run(push)).status).toBe(0)
  expect(await pushed().names()).toEqual(['a'])
})

test("disconnect, with a former step's finalizer", async () => {
  const KUBE_EDITOR = "sed -i.old '/^ *- .*pawl.dev.pin$/d'"
  const { run, say, follow, edit, note, invoke } = await site('act', { KUBE_EDITOR })
  await invoke()
  edit('pawl.config.ts', "name: 'pin'", "name: 'tack'")
  edit(FILE, 'pin:', 'tack:')
  const disconnect = `pawl config disconnect a --kubeconfig admin ${FLEET}`
  await follow(await say(disconnect), 'kubectl edit')
  expect((await note()).metadata.finalizers).toEqual([])
  expect(await run(disconnect)).toMatchObject({ status: 0 })
})

test('the standalone forwarder, with a credential plugin', async () => {
  const { path } = await site()
  const webhook = await servedWebhook({ described: (await loadApp(path('pawl.config.ts'))).steps })
  const { cluster, user } = adminAccess(server)
  const apiVersion = 'client.authentication.k8s.io/v1'
  const credential = JSON.stringify({ apiVersion, kind: 'ExecCredential', status: user })
  const exec = { apiVersion, command: 'echo', args: [credential] }
  writeFileSync(path('plugin'), stringify(kubeconfigFor({ cluster, user: { exec } })))
  writeFileSync(path('token'), TOKEN)
  const terminal = { ...terminalFor(server), cwd: path('.') }
  const flags = `--url ${webhook.url} --token-file token --kubeconfig plugin`
  // A copy, since beside pawl's packages it would find the plugins' code.
  const script = packagePath('dist/forwarder/forwarder.mjs')
  const alone = await shell(`cp '${script}' . && node forwarder.mjs ${flags}`, terminal).ended
  shell(`${adviceIn(alone.output, 'pawl forward')} ${flags}`, terminal)
  await webhook.receives('pin/default/n')
})
