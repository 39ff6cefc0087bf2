import { X509Certificate } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { SendMessageCommand } from '@aws-sdk/client-sqs'
import { expect, onTestFinished, test } from 'vitest'
import { parse, stringify } from 'yaml'
import { createLogger, silentLogger } from '../../lib/base/log.ts'
import { loadApp } from '../../lib/cli/load-app.ts'
import { deadLetterName, intakeName } from '../../lib/clients/aws/names.ts'
import { ensureQueue, findQueue } from '../../lib/clients/aws/queues.ts'
import { kinds } from '../../lib/clients/kube/kinds.ts'
import { kubeObject } from '../../lib/clients/kube/objects.ts'
import { claimsOf } from '../../lib/runtime/config/credential.ts'
import { readDeployable } from '../../lib/runtime/config/deployable.ts'
import { readSnapshot } from '../../lib/runtime/config/directory.ts'
import { readFleetFile } from '../../lib/runtime/config/fleet-file.ts'
import { Renewer } from '../../lib/runtime/config/renewal.ts'
import { ssmFleet } from '../../lib/runtime/config/ssm/directory.ts'
import { ALARM_ADVICE } from '../../lib/runtime/metrics/alarm-advice.ts'
import { localAwsEnv, startEmbeddedSqs } from '../../lib/testing/aws/embedded-sqs.ts'
import { installCrds } from '../../lib/testing/crds/install.ts'
import { standInCrds } from '../../lib/testing/crds/stand-ins.ts'
import { adviceIn } from '../support/advice.ts'
import { testClock } from '../support/clock.ts'
import { adminAccess, adminKube, until } from '../support/cluster.ts'
import { startSsm } from '../support/ssm.ts'
import { kubeconfigFor } from './cli.ts'
import { bareServer, FILE, FLEET, server, site } from './remedy-site.ts'

// Each test provokes a message, gives a shell the command in it, and sees that it helped.
bareServer()

test("connect's next step, and the commands that list what a mistake missed", async () => {
  const { run, say, follow, connected, invoke } = await site()
  expect(await run(/^Next: (.*)/m.exec(connected)[1])).toMatchObject({ status: 0 })
  const pending = await say(`pawl status pin default/n ${FLEET}`)
  expect(await follow(pending, 'pawl doctor --config')).toMatch(/^a\n/)
  await invoke()
  for (const command of ['status', 'retry']) {
    const typo = await say(`pawl ${command} pin default/m ${FLEET}`)
    expect(await follow(typo, 'pawl status')).toMatch(/default.*n.*Pinned/)
  }
  const noFleet = adviceIn(await say('pawl retry'), 'pawl invoke')
  expect(await say(noFleet.replace('STEP NAMESPACE/NAME', 'pin default/n'))).toContain('Pinned')
  const none = await say(`pawl status -l env=moon ${FLEET}`)
  expect(await follow(none, 'pawl config show')).toContain('pin')
})

test('a mode that was edited after connect: by the manifests, and by connect', async () => {
  const { name, run, say, follow, edit, invoke } = await site('observe')
  edit(FILE, 'mode: observe', 'mode: act')
  const refusal = await invoke()
  expect(refusal).toContain('Forbidden')
  await run(`cp '${FILE}' fleet.yaml`)
  await follow(refusal, 'pawl manifests', '| kubectl apply --server-side -f -')
  await run('rm fleet.yaml')
  await until(async () => (await invoke()).includes('Pinned'))

  await run(`kubectl delete clusterrole ${name}-pin`)
  const doctor = () => run(`pawl doctor ${FLEET}`)
  const { output } = await until(() => doctor().then((each) => each.status === 1 && each))
  expect(await follow(output, 'pawl config connect a --kubeconfig ADMIN --config')).toContain('act')
  expect((await doctor()).status).toBe(0)
  expect(await say('ls')).not.toMatch(/^fleet.yaml/m)
})

test("doctor's advice on a forwarder that it cannot see, that is absent, and that is not ready", async () => {
  const { run, say, follow } = await site()
  const unseen = await say(`pawl doctor ${FLEET}`)
  expect(await follow(unseen, 'pawl doctor --kubeconfig')).toContain('There is none')
  await follow(unseen, 'pawl config connect a --kubeconfig ADMIN --url')
  const unready = await say(`pawl doctor ${FLEET}`)
  expect(unready).toContain('no ready Pod')

  // No controller runs here, so the Pod is made from the template by hand. It has no node, and no log.
  const [, namespace, name] = /kubectl -n (\S+) logs deployment\/([\w-]+)/.exec(unready)
  const admin = adminKube(server)
  const { template } = (await admin.get(kinds.deployment, { namespace, name }, kubeObject)).spec
  const metadata = { ...template.metadata, namespace, name: 'the-pod' }
  await admin.create(kinds.pod, { metadata, spec: template.spec })
  expect(await follow(unready, `kubectl -n ${namespace} describe`)).toContain('the-pod')
  expect((await run(adviceIn(unready, `kubectl -n ${namespace} logs`))).status).toBe(0)
})

test('a kubeconfig that was not renewed, cannot be read, or cannot be deployed', async () => {
  const { name, path, run, say, follow } = await site()
  const token = () => readFileSync(path('a.kubeconfig'), 'utf8')
  const before = token()
  await run(`kubectl delete role ${name}.renew -n ${name}-system`)
  const logs = []
  const options = { app: await loadApp(path('pawl.config.ts')), env: {} }
  const renewer = new Renewer(
    name,
    createLogger((entry) => logs.push(entry)),
  )
  await renewer.renewDue(await readSnapshot(path(FILE), options), Date.now() + 200 * 86_400_000)
  await follow(logs[0].fix, 'pawl config connect a --kubeconfig ADMIN --renew')
  expect(token()).not.toBe(before)

  await run('rm a.kubeconfig')
  const idle = (await readSnapshot(path(FILE), options)).members.get('a').cluster
  const { message } = await idle
    .connect()
    .send()
    .catch((error) => error)
  expect(await say(`${adviceIn(message, 'pawl config check')} ${FLEET}`)).toContain('no such file')

  const local = kubeconfigFor({ ...adminAccess(server), user: { tokenFile: 'a.token' } })
  writeFileSync(path('local'), stringify(local))
  await run(`sed -i.old 's/file:a.kubeconfig/file:local/' '${FILE}'`)
  const deployable = async () =>
    readDeployable(await readFleetFile(path(FILE), options.app), options)
  await follow((await deployable().catch((error) => error)).message, 'pawl config connect')
  expect((await deployable()).clusters).toHaveLength(1)
})

test('a paused object, and one whose step has lost its finalize', async () => {
  const { run, follow, edit, note, invoke } = await site()
  await invoke()
  await run('pawl pause pin default/n')
  await follow(await invoke(), 'pawl resume')
  expect(await invoke()).toContain('Pinned')

  edit('pawl.config.ts', 'async finalize() {},', '')
  const { apiVersion } = await note()
  await run(`kubectl delete notes.${apiVersion.split('/')[0]} n --wait=false`)
  await follow(await invoke(), 'pawl release pin default/n --orphan', '--yes')
  expect(await note()).toBeUndefined()
})

test("each command in an alert's description", async () => {
  const { run, invoke } = await site()
  await invoke()
  await run(`cp '${FILE}' fleet.yaml`)
  const labels = { cluster: 'a', step: 'pin', name: 'n' }
  const { groups } = parse(readFileSync('deploy/chart/files/alerts.yaml', 'utf8'))
  const commands = groups
    .flatMap(({ rules }) => rules)
    .flatMap(({ annotations }) => annotations?.description?.match(/(?<=`)pawl [^`]+/g) ?? [])
    .map((command) =>
      command
        .replace(/{{ with .*?{{ end }}/, 'default/')
        .replace(/{{ \$labels\.(\w+) }}/g, (_, label) => labels[label]),
    )
  expect(commands.length).toBeGreaterThan(5)
  for (const command of new Set(commands)) {
    const { status, output } = await run(command)
    expect(status, `${command}\n${output}`).toBe(0)
  }
})

test("each command of a CloudWatch alarm, and a function's advice before the first push", async () => {
  const [ssm, sqs] = await Promise.all([startSsm(), startEmbeddedSqs()])
  onTestFinished(() => Promise.all([ssm.close(), sqs.stop()]))
  const endpoints = { AWS_ENDPOINT_URL_SSM: ssm.endpoint, AWS_ENDPOINT_URL_SQS: sqs.endpoint }
  const { name, run, follow, edit } = await site('observe', {
    ...localAwsEnv(ssm.endpoint),
    ...endpoints,
  })
  await run(
    `cp '${FILE}' fleet.yaml && kubectl config rename-context $(kubectl config current-context --kubeconfig admin) a --kubeconfig admin`,
  )
  const stack = { app: name, stage: 'dev' }
  const pushed = () =>
    ssmFleet({ stack, read: ssm.store.read, clock: testClock(), log: silentLogger }).cluster('a')
  await follow((await pushed().catch((error) => error)).message, 'pawl config push')
  const before = (await pushed()).secrets

  await run('pawl config connect a --kubeconfig admin --valid-for 2d')
  await follow(ALARM_ADVICE.credentialEnding('dev'), 'pawl config connect')
  await follow(ALARM_ADVICE.credentialEnding('dev'), 'pawl config push')
  const { secrets } = await pushed()
  expect(secrets).not.toEqual(before)
  expect(claimsOf(secrets[0]).exp * 1000 - Date.now()).toBeGreaterThan(300 * 86_400_000)

  expect(await follow(ALARM_ADVICE.unreachable(), 'pawl doctor')).toMatch(/^a\n/)
  const stuck = await run(adviceIn(ALARM_ADVICE.stuck(), 'pawl status'))
  expect(stuck.output).toMatch(/^a +pin +default\/n /m)

  const sender = 'arn:aws:iam::123456789012:role/exporter'
  edit('fleet.yaml', /( +)kubeconfig:/, `$1intake: { sender: '${sender}' }\n$&`)
  await ensureQueue(sqs.client, intakeName(stack, 'a'), 5)
  const QueueUrl = await findQueue(sqs.client, deadLetterName(intakeName(stack, 'a')))
  await sqs.client.send(new SendMessageCommand({ QueueUrl, MessageBody: 'not json' }))
  expect(await follow(ALARM_ADVICE.deadLetters('dev'), 'pawl dlq list')).toContain('intake')
})

test('a token that is too short, and a CA in DER', async () => {
  const { path, run, say, follow, edit } = await site()
  const check = () => say(`pawl config check ${FLEET}`)
  writeFileSync(path('a.token'), 'short')
  await follow(await check(), 'openssl rand', '> a.token')
  expect(await check()).toContain('is valid')

  writeFileSync(path('ca'), new X509Certificate(server.ca).raw)
  edit(FILE, /^/, 'extraCa: file:ca\n')
  await follow(await check(), 'openssl x509', '-in ca -out ca.pem && mv ca.pem ca')
  expect((await run(`pawl config check ${FLEET}`)).status).toBe(0)
})

test("an app whose namespace was never made, and doctor's look for an operator that it cannot see", async () => {
  const { name, run, say, follow, edit } = await site()
  edit('pawl.config.ts', `name: '${name}'`, `name: '${name}-b'`)
  const invoke = () => say('pawl invoke pin default/n')
  await follow(await invoke(), 'pawl manifests', '| kubectl apply --server-side -f -')
  expect(await invoke()).toContain('Pinned')

  await run('rm pawl.config.ts')
  await installCrds(server, standInCrds())
  await run('pawl config connect b --steps ensure-server --mode sole')
  const unseen = await say('pawl doctor --config fleet.yaml')
  const look = await follow(unseen, 'pawl doctor --kubeconfig ADMIN --step ensure-server')
  expect(look).toMatch(/operator +There is no sign of/)
})
