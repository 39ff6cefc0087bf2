import { setTimeout as sleep } from 'node:timers/promises'
import * as z from 'zod'
import { timestamp } from '../../base/clock.ts'
import { parseInput } from '../../input/parse.ts'
import { type AdminAccess, adminRequest } from '../api-server/admin.ts'
import { type Crd, crdSchema } from './crd.ts'

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions'
const READY_WITHIN_SECONDS = 90
const POLL_MS = 100

const failureSchema = z.object({ message: z.string() })
const resourceListSchema = z.object({ resources: z.array(z.object({ name: z.string() })) })
const groupListSchema = z.object({
  groups: z.array(z.object({ versions: z.array(z.object({ groupVersion: z.string() })) })),
})
const conditionSchema = z.object({ type: z.string(), status: z.string(), message: z.string() })
const statusSchema = z.object({ status: z.object({ conditions: z.array(conditionSchema) }) })

/** Creates or updates CRDs on a local API server, and resolves once their objects can be used. */
export async function installCrds(server: AdminAccess, crds: readonly unknown[]): Promise<void> {
  const parsed = crds.map((crd, index) => parseInput(crdSchema, crd, `CRD ${index + 1}`))
  await Promise.all(parsed.map((crd) => install(server, crd)))
}

async function install(server: AdminAccess, crd: Crd): Promise<void> {
  const { name } = crd.metadata
  const { status, body } = await adminRequest(
    server,
    `${CRDS}/${encodeURIComponent(name)}?fieldManager=pawl&force=true`,
    { method: 'PATCH', contentType: 'application/apply-patch+yaml', body: crd },
  )
  if (status >= 300) {
    const why = failureSchema.safeParse(body).data?.message ?? `status ${status}`
    throw new Error(`The API server refused the CRD ${name}: ${why}`)
  }
  await until(`${name} was not established`, () => establish(server, name))
  await until(`${name} was not served`, () => isServed(server, crd))
}

async function until(failure: string, isDone: () => Promise<boolean>): Promise<void> {
  const deadline = performance.now() + READY_WITHIN_SECONDS * 1000
  while (!(await isDone())) {
    if (performance.now() > deadline) {
      throw new Error(`The CRD ${failure} after ${READY_WITHIN_SECONDS} s.`)
    }
    await sleep(POLL_MS)
  }
}

/**
 * For five seconds after a CRD is established, kube-apiserver delays each create by two, to let
 * its peers catch up. A local server has none, so the condition is backdated.
 */
async function establish(server: AdminAccess, name: string): Promise<boolean> {
  const { body } = await adminRequest(server, `${CRDS}/${name}`)
  const conditions = statusSchema.safeParse(body).data?.status.conditions ?? []
  const clash = conditions.find(
    ({ type, status }) => type === 'NamesAccepted' && status === 'False',
  )
  if (clash) throw new Error(`The CRD ${name} clashes with another: ${clash.message}`)
  const index = conditions.findIndex(
    ({ type, status }) => type === 'Established' && status === 'True',
  )
  if (index < 0) return false
  const path = `/status/conditions/${index}/lastTransitionTime`
  const backdated = await adminRequest(server, `${CRDS}/${name}/status`, {
    method: 'PATCH',
    contentType: 'application/json-patch+json',
    body: [{ op: 'replace', path, value: timestamp(Date.now() - 60_000) }],
  })
  return backdated.status === 200
}

async function isServed(server: AdminAccess, { spec }: Crd): Promise<boolean> {
  const { groups = [] } = (await read(server, '/apis', groupListSchema)) ?? {}
  const listed = groups.flatMap(({ versions }) => versions.map((each) => each.groupVersion))
  for (const version of spec.versions.filter(({ served }) => served)) {
    const groupVersion = `${spec.group}/${version.name}`
    if (!listed.includes(groupVersion)) return false
    const discovery = await read(server, `/apis/${groupVersion}`, resourceListSchema)
    if (!discovery?.resources.some(({ name }) => name === spec.names.plural)) return false
    // A kind's cache starts at its first use, and lists are answered with 429 until it has filled.
    const list = await adminRequest(server, `/apis/${groupVersion}/${spec.names.plural}`)
    if (list.status !== 200) return false
  }
  return true
}

async function read<T>(
  server: AdminAccess,
  path: string,
  schema: z.ZodType<T>,
): Promise<T | undefined> {
  return schema.safeParse((await adminRequest(server, path)).body).data
}
