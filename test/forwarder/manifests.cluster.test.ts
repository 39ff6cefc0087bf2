import { execFile } from 'node:child_process'
import { dirname } from 'node:path'
import { promisify } from 'node:util'
import { gunzipSync } from 'node:zlib'
import { beforeAll, expect, it } from 'vitest'
import { stringify } from 'yaml'
import * as z from 'zod'
import app from '../../lib/app.ts'
import type { Kube } from '../../lib/clients/kube/client.ts'
import { directKube } from '../../lib/clients/kube/connect.ts'
import { kinds } from '../../lib/clients/kube/kinds.ts'
import type { KubeAccess } from '../../lib/clients/kube/kubeconfig.ts'
import { applyManifests, requestToken } from '../../lib/clients/kube/manifests.ts'
import { kubeObject, type TypedManifest } from '../../lib/clients/kube/objects.ts'
import { forwarderGrants, forwarderManifests } from '../../lib/operations/manifests/forwarder.ts'
import { baseManifests } from '../../lib/operations/manifests/manifests.ts'
import { serviceAccount } from '../../lib/operations/manifests/rbac.ts'
import { adminAccess, adminKube, freshNamespace, unique } from '../support/cluster.ts'
import { tempFiles } from '../support/files.ts'
import { ownServer, server } from '../support/own-server.ts'
import { TOKEN } from '../webhook/webhook.ts'
import { forwarderProcess, forwarderScript } from './process.ts'
import { EVENTS_PATH, kubeconfigFile, scratchFile, servedWebhook } from './rig.ts'

// On the shared server, other files' `doctor` would find this forwarder, with no ready Pod.
ownServer()

const installed = { namespace: 'pawl-system', name: 'pawl-forwarder' }
const url = `https://pawl.example${EVENTS_PATH}`
const steps = app.steps.map((step) => ({ step, settings: {} }))
let admin: Kube
let script: string
let manifests: TypedManifest[]
let access: KubeAccess

async function kubectlApply(objects, ...flags) {
  const { kubectl, kubeconfigPath } = server
  const args = ['--kubeconfig', kubeconfigPath, 'apply', ...flags, '-f', '-']
  const env = { PATH: process.env.PATH, HOME: dirname(kubeconfigPath) }
  const running = promisify(execFile)(kubectl ?? 'kubectl', args, { env })
  running.child.stdin.end(objects.map((each) => stringify(each)).join('---\n'))
  return running
}

const template = async () =>
  (await admin.get(kinds.deployment, installed, kubeObject)).spec.template

beforeAll(async () => {
  admin = adminKube(server)
  script = await forwarderScript()
  manifests = forwarderManifests({ app, steps, url, script })
  // An OpenShift cluster has these already.
  for (const { namespace: name } of forwarderGrants(steps)) {
    if (name && name !== installed.namespace)
      await admin.apply(kinds.namespace, { metadata: { name } })
  }
  const { stderr } = await kubectlApply([...baseManifests(app), ...manifests], '--server-side')
  expect(stderr).toBe('')
  const token = await requestToken(admin, serviceAccount('pawl', 'pawl-forwarder'))
  access = { ...adminAccess(server), user: { token } }
})

it('applies client-side too, where the ConfigMap must fit in an annotation', async () => {
  const namespace = await freshNamespace(admin)
  const configMap = manifests.find(({ kind }) => kind === 'ConfigMap')
  const elsewhere = { ...configMap, metadata: { ...configMap.metadata, namespace } }
  expect((await kubectlApply([elsewhere])).stdout).toContain('created')
})

it('has a Pod that is admitted under restricted, where a privileged one is refused', async () => {
  const { spec } = await template()
  expect(JSON.stringify(spec)).not.toMatch(/runAsUser|runAsGroup|fsGroup/)
  const create = (podSpec) =>
    admin.create(kinds.pod, { metadata: { ...installed, name: unique('pod') }, spec: podSpec })
  await admin.delete(kinds.pod, await create(spec))
  const containers = [{ ...spec.containers[0], securityContext: { privileged: true } }]
  await expect(create({ ...spec, containers })).rejects.toThrow('violates PodSecurity "restricted')
})

it("runs the script read back, with the Pod's arguments and role, for every step", async () => {
  const { data, binaryData } = await admin.get(kinds.configMap, installed, kubeObject)
  const compressed = Buffer.from(binaryData['forwarder.mjs.gz'], 'base64')
  expect(gunzipSync(compressed).toString()).toBe(script)
  const mounted = tempFiles({ ...data, 'forwarder.mjs.gz': compressed })
  const webhook = await servedWebhook()
  const tokenFile = await scratchFile('token', TOKEN)
  // What the kubelet would supply.
  const args = (await template()).spec.containers[0].args.map((arg) =>
    arg
      .replace(url, webhook.url)
      .replace('/var/run/secrets/pawl/token', tokenFile)
      .replace('/opt/pawl/app.json', mounted('app.json'))
      .replace('[$(POD_IP)]:8080', '[127.0.0.1]:0'),
  )
  const forwarder = await forwarderProcess(mounted('forwarder.mjs'), [
    ...args,
    `--kubeconfig=${await kubeconfigFile(access)}`,
  ])
  await forwarder.caughtUp()
  expect(await forwarder.metric('pawl_forwarder_watch_awaiting_crd')).toBe(0)

  const namespace = await freshNamespace(admin)
  const labels = { 'machine.openshift.io/cluster-api-machine-role': 'master' }
  const machine = { apiVersion: 'machine.openshift.io/v1beta1', kind: 'Machine' }
  await applyManifests(admin, [{ ...machine, metadata: { namespace, name: 'm', labels } }])
  await webhook.receives(`clear-cpms-az/${namespace}/cluster`)
  forwarder.child.kill('SIGTERM')
  expect(await forwarder.exited).toBe(0)
})

it('may neither read Secrets or records, nor get or change what it watches', async () => {
  const kube = directKube(access)
  const review = z.object({ status: z.object({ allowed: z.boolean() }) })
  const verbsOn = async ({ group, plural: resource }) => {
    const allowed = []
    for (const verb of ['get', 'list', 'watch', 'create', 'patch', 'delete']) {
      const resourceAttributes = { namespace: 'pawl-system', group, resource, verb }
      const { status } = await kube.review(
        kinds.selfAccessReview,
        '',
        { resourceAttributes },
        review,
      )
      if (status.allowed) allowed.push(verb)
    }
    return allowed
  }
  expect(await verbsOn(kinds.secret)).toEqual([])
  expect(await verbsOn(kinds.reconciliation)).toEqual([])
  expect(await verbsOn(kinds.machine)).toEqual(['list', 'watch'])
})
