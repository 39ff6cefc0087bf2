// Each kind of cloud resource as a `Resource`.
import { isCopy, type Volume } from '../../clients/openstack/cinder.ts'
import type { GlanceImage } from '../../clients/openstack/glance.ts'
import type { FloatingIp, Port, Trunk } from '../../clients/openstack/neutron.ts'
import type { Instance } from '../../clients/openstack/nova.ts'
import { sameJson } from '../../index.ts'
import { DELETABLE } from '../ensure-server/delete-volumes.ts'
import { isGone } from '../ensure-server/find-instance.ts'
import { ROOT_DEVICE, volumeDescription, volumeName } from '../ensure-server/names.ts'
import { markOn } from '../import-image/marks.ts'
import { markInDescription, OWNER_KEY } from '../shared/capo/owner.ts'
import type { Project } from './projects.ts'
import { type Resource, timeIn } from './resource.ts'

/** On a volume that its instance kept on termination. Once that is gone, nothing else shows it. */
const KEEP_KEY = 'pawl:keep'

/** In any other state an instance works, or is about to again. */
const AT_REST = ['SHUTOFF', 'ERROR', 'BUILD', 'SHELVED', 'SHELVED_OFFLOADED']

/** A volume that no instance ever had does not change after this. One that is slower is only spared. */
const VOLUME_MAKING_MS = 10 * 60_000

export const volumesOn = (instance: Instance): Instance['os-extended-volumes:volumes_attached'] =>
  instance['os-extended-volumes:volumes_attached']

function comparing<T>(
  listed: T,
  read: () => Promise<T | undefined>,
  essence: (found: T) => unknown,
): Resource['compare'] {
  return async () => {
    const found = await read()
    if (!found) return 'gone'
    return sameJson(essence(found), essence(listed)) ? 'same' : 'changed'
  }
}

/** `kept` are its marked volumes that Nova will not delete with it. */
export function describeInstance(project: Project, found: Instance, kept: Volume[]): Resource {
  const { id, name, status } = found
  const task = found['OS-EXT-STS:task_state']
  // Nova lists it as DELETED, with no task, while it frees the host.
  const isGoing = isGone(found) || (task?.endsWith('deleting') ?? false)
  // One that is being started or unshelved still has its old status.
  const state = task && status !== 'BUILD' ? task : status
  return {
    kind: 'instance',
    id,
    name,
    project,
    createdAt: found.created,
    mark: found.metadata[OWNER_KEY],
    isGoing,
    // A build or an unshelve writes its own task over `deleting`, and the delete waits for it to end.
    hidesDelete: status === 'BUILD' || (!!task && !isGoing),
    released: found.locked ? 'It is locked.' : undefined,
    caution:
      isGoing || AT_REST.includes(state) ? undefined : `It is ${state}, and may be a working node`,
    compare: comparing(
      found,
      () => project.nova.instance(id).then((now) => (now && isGone(now) ? undefined : now)),
      (each) => [
        each.metadata,
        each.status,
        each['OS-EXT-STS:task_state'] ?? null,
        each.locked,
        volumesOn(each).toSorted((a, b) => a.id.localeCompare(b.id)),
      ],
    ),
    async remove() {
      for (const volume of kept) await project.cinder.setMetadata(volume, { [KEEP_KEY]: 'true' })
      await project.nova.deleteInstance(found)
    },
  }
}

export function describePort(project: Project, found: Port): Resource {
  const { id, name, device_id, device_owner } = found
  return {
    kind: 'port',
    id,
    name,
    project,
    createdAt: found.created_at,
    mark: markInDescription(found.description),
    attachedTo: device_id ? [device_id] : [],
    busy: device_owner && !device_id ? `Its device owner is ${device_owner}.` : undefined,
    compare: comparing(
      found,
      () => project.neutron.port(id),
      (each) => [each.description, each.device_id, each.device_owner],
    ),
    remove: () => project.neutron.deletePort(found),
  }
}

export function describeTrunk(project: Project, found: Trunk, parent: Port): Resource {
  const { neutron } = project
  return {
    kind: 'trunk',
    id: found.id,
    name: found.name,
    project,
    createdAt: found.created_at,
    mark: markInDescription(parent.description),
    parentId: parent.id,
    attachedTo: parent.device_id ? [parent.device_id] : [],
    async compare() {
      const subports = (each: Trunk): string[] => each.sub_ports.map((sub) => sub.port_id).sort()
      const itself = await comparing(found, () => neutron.trunkOf(parent), subports)()
      return itself === 'same' ? describePort(project, parent).compare() : itself
    },
    remove: () => neutron.deleteTrunk(found),
  }
}

export function describeFloatingIp(project: Project, found: FloatingIp): Resource {
  const { id } = found
  return {
    kind: 'floating IP',
    id,
    name: found.floating_ip_address,
    project,
    createdAt: found.created_at,
    mark: markInDescription(found.description),
    // An address that a bastion's spec named is left on purpose, with the mark.
    caution: 'An address that is given up may never come back',
    compare: comparing(
      found,
      async () => (await project.neutron.floatingIps({ id })).find((each) => each.id === id),
      (each) => [each.description, each.port_id],
    ),
    remove: () => project.neutron.deleteFloatingIp(found),
  }
}

/** `users` are the instances that Nova shows it on. */
export function describeVolume(
  project: Project,
  found: Volume,
  users: readonly Instance[],
): Resource {
  const { id, status, attachments, metadata } = found
  const attachedTo = [
    ...attachments.flatMap(({ server_id }) => server_id ?? []),
    ...users.map((user) => user.id),
  ]
  const isKept = users
    .flatMap(volumesOn)
    .some((each) => each.id === id && !each.delete_on_termination)
  const isGoing = status === 'deleting'
  const isLoose = attachedTo.length === 0 && !isGoing
  const isOnHost = attachments.some(({ server_id }) => !server_id)
  return {
    kind: 'volume',
    id,
    name: found.name ?? '',
    project,
    createdAt: found.created_at,
    bytes: found.size * 2 ** 30,
    mark: metadata[OWNER_KEY],
    attachedTo,
    isGoing,
    doubt: isCopy(found)
      ? "It is a clone or a restored backup, with its original's mark."
      : undefined,
    released:
      isKept || metadata[KEEP_KEY] === 'true'
        ? 'It is kept on termination.'
        : namingOf(found) === 'renamed'
          ? 'It was renamed or described anew, which is how a volume is kept.'
          : undefined,
    busy: isOnHost || (isLoose && !DELETABLE.includes(status)) ? `It is ${status}.` : undefined,
    caution: isLoose ? whyPerhapsKept(found) : undefined,
    compare: comparing(
      found,
      () => project.cinder.volume(id),
      (each) => [each.name, each.description ?? null, each.metadata, each.status],
    ),
    remove: () => project.cinder.deleteVolume(found),
  }
}

/** Once its instance is gone, Cinder shows only that a volume has changed since it was made. */
function whyPerhapsKept(found: Volume): string | undefined {
  if (namingOf(found) === 'additional') {
    return 'It is a detached data volume, and may have been renamed to be kept'
  }
  const [made = 0, changed = 0] = [found.created_at, found.updated_at].map(timeIn)
  if (changed - made <= VOLUME_MAKING_MS) return undefined
  return 'It seems to have outlived an instance, and may have been kept on termination'
}

/** Only the spec knew an additional device's name, so `web-data-old` cannot be told from `web-data`. */
function namingOf({ name, description }: Volume): 'root' | 'additional' | 'renamed' {
  const server = description?.split(' ').at(-1) ?? ''
  if (description === volumeDescription(server, ROOT_DEVICE)) {
    return name === volumeName(server, ROOT_DEVICE) ? 'root' : 'renamed'
  }
  const fits =
    description === volumeDescription(server, '') && name?.startsWith(volumeName(server, ''))
  return fits ? 'additional' : 'renamed'
}

export function describeImage(project: Project, found: GlanceImage): Resource {
  const { id, visibility } = found
  const mark = markOn(found)
  return {
    kind: 'image',
    id,
    name: found.name ?? '',
    project,
    createdAt: found.created_at,
    bytes: found.size ?? undefined,
    mark: mark?.owner,
    imageUid: mark?.uid,
    tags: found.tags,
    released: mark?.isKept
      ? 'Its Image had onDelete: detach.'
      : found.protected
        ? 'It is protected.'
        : undefined,
    caution: ['public', 'community'].includes(visibility)
      ? `Its visibility is ${visibility}, so other projects may use it`
      : undefined,
    async lateCaution() {
      const [member] = visibility === 'shared' ? await project.glance.members(id) : []
      return member && `It is shared with project ${member}`
    },
    compare: comparing(
      found,
      () => project.glance.get(id),
      (each) => [markOn(each) ?? null, each.visibility],
    ),
    remove: () => project.glance.delete(id),
  }
}
