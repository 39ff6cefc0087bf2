import { existsSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { dirname, resolve } from 'node:path'
import { InputError } from '../../base/errors.ts'
import { directKube } from '../../clients/kube/connect.ts'
import type { KubeAccess } from '../../clients/kube/kubeconfig.ts'
import type { KubeReader } from '../../clients/kube/reader.ts'
import type { App } from '../../engine/contract/app.ts'
import type { Reconciliation } from '../../engine/record.ts'
import { checkWritable, replaceFile } from '../../runtime/config/files.ts'
import { readNetwork, type SecretSources } from '../../runtime/config/fleet-file.ts'
import { deleteRecords, describeRecord, isLeased, strayRecords } from '../fleet/records.ts'
import { type Held, heldFinalizers } from './finalizers.ts'
import { identify, isFleetsOwnFile, readListed } from './fleet-credential.ts'
import { type FleetText, readFleetText, withoutEntry } from './fleet-edit.ts'
import { deleteAll, unwanted } from './install.ts'
import { titleOf } from './ownership.ts'
import { remains } from './uninstall.ts'

export interface DisconnectRequest {
  app: App
  name: string
  /** The path of fleet.yaml. */
  config: string
  dryRun?: boolean | undefined
  /** The flags that lead a command to this cluster. A bare remedy would act on the current context's. */
  where: readonly string[]
  /** Asked if fleet.yaml cannot tell that the name and the kubeconfig mean one cluster. */
  confirm(question: string): Promise<boolean>
}

export interface Disconnection {
  cluster: string
  server: string
  /** Objects, the entry and files; in a dry run, what would go. */
  removed: string[]
  notes: string[]
}

/**
 * Takes the app out of a cluster, and the cluster out of fleet.yaml. A run that was cut short is
 * finished by the next. Resolves to `undefined` if the person declines.
 * @throws InputError that names the app's finalizers, while any remains.
 */
export async function disconnect(
  request: DisconnectRequest,
  given: KubeAccess,
  sources: SecretSources,
): Promise<Disconnection | undefined> {
  const { app, name, config: path, dryRun } = request
  const file = await readFleetText(path, app)
  const admin = { ...given, network: await readNetwork(file, name, sources) }
  const { server } = admin.cluster
  const listed = identify(await readListed(file, sources, [name]), name, admin)
  const after = withoutEntry(file, name)
  const files = await filesOf(name, file, after, listed)
  const kube = directKube(admin)

  let records = await requireUnused(kube, request, 'Nothing was changed.')
  const roles = await unwanted(kube, app, [])
  const { objects, notes } = await remains(kube, app)
  const result = (): Disconnection => {
    const entry = after === file ? [] : [`clusters.${name} from ${path}`]
    const counted = records.length > 0 ? [`${records.length} of ${app.name}'s records`] : []
    const removed = [...[...roles, ...objects].map(titleOf), ...counted, ...entry, ...files]
    return { cluster: name, server, removed, notes }
  }
  if (dryRun) return result()
  const question = `${path} does not say where ${name} is. Remove ${app.name} from ${server}?`
  if (!listed && !(await request.confirm(question))) return undefined
  if (after !== file) await checkWritable(path, after.text)

  await deleteAll(kube, app, roles)
  // A fleet that still runs could add a finalizer until its roles went.
  records = await requireUnused(kube, request, 'Only the roles were removed.')
  await deleteRecords(kube, records)
  await deleteAll(kube, app, objects)
  // Read again, since another cluster may have been connected meanwhile.
  if (after !== file)
    await replaceFile(path, withoutEntry(await readFleetText(path, app), name).text)
  for (const each of files) await rm(each, { force: true })
  return result()
}

/** Resolves to the app's records. */
async function requireUnused(
  kube: KubeReader,
  request: DisconnectRequest,
  state: string,
): Promise<Reconciliation[]> {
  const { app } = request
  // Leases first: a finalizer is added under one.
  const records = await strayRecords(kube, app.name, [])
  const held = await heldFinalizers(kube, app)
  if (held.length > 0) throw new InputError(refusal(request, held, state))
  const leased = records.find(isLeased)
  if (!leased) return records
  const until = new Date(leased.status.lease?.until ?? 0).toISOString()
  throw new Error(
    `A reconcile of ${describeRecord(leased)} has its lease, until ${until} at most. ${state} Run this again then.`,
  )
}

function refusal({ app, where }: DisconnectRequest, held: readonly Held[], state: string): string {
  const remedies = held.map(({ command, finalizer, isOfFormerStep }) => {
    const advice = `\`${[command, ...where].join(' ')}\``
    return isOfFormerStep
      ? `${finalizer} is of a former step. Put that back, or take the finalizer off with ${advice}`
      : advice
  })
  return [
    `Without ${app.name}, these could never be deleted. ${state}`,
    ...held.map(({ object, finalizer }) => `  ${object} has the finalizer ${finalizer}`),
    'Delete them while the fleet runs. Or, to keep them, stop the fleet for this cluster and release them:',
    ...[...new Set(remedies)].map((remedy) => `  ${remedy}`),
  ].join('\n')
}

/** What `connect` saved for the cluster, unless another refers to it. */
async function filesOf(
  name: string,
  before: FleetText,
  after: FleetText,
  listed: KubeAccess | undefined,
): Promise<string[]> {
  const pathOf = (file: string): string => resolve(dirname(before.path), file)
  const referredBy = ({ config }: FleetText): string[] =>
    Object.values(config.clusters)
      .flatMap(({ kubeconfig, tokens }) => [kubeconfig, ...tokens])
      .flatMap((each) => (each.startsWith('file:') ? pathOf(each.slice('file:'.length)) : []))
  const [used, stillUsed] = [referredBy(before), referredBy(after)]
  const isOwn = listed && (await isFleetsOwnFile(before.app.name, listed))
  return [...(isOwn ? [listed.source] : []), pathOf(`${name}.token`)].filter(
    (path) => used.includes(path) && !stillUsed.includes(path) && existsSync(path),
  )
}
