import { randomUUID } from 'node:crypto'
import { timestamp } from '../../../base/clock.ts'
import { createVolume, deleteVolume, finishVolume } from '../cinder.ts'
import type { Cloud } from '../cloud.ts'
import { addPort } from '../neutron/ports.ts'
import { type Port, type Server, store, type Volume } from '../state.ts'
import type { BlockDevice, ServerRequest } from './request.ts'

/** Stores a server in BUILD. Its volumes are reserved at once, but its ports are not yet bound. */
export function createServer(cloud: Cloud, request: ServerRequest): Server {
  const { state, clock } = cloud
  const { server: asked, 'os:scheduler_hints': hints } = request
  const devices = asked.block_device_mapping_v2
  return store(state.servers, {
    id: randomUUID(),
    name: asked.name,
    status: 'BUILD',
    task: 'scheduling',
    locked: false,
    created: timestamp(clock.now()),
    flavorId: asked.flavorRef,
    imageId: asked.imageRef ?? '',
    zone: asked.availability_zone ?? [...state.computeZones][0] ?? '',
    keyName: asked.key_name ?? null,
    configDrive: asked.config_drive ?? false,
    userData: asked.user_data,
    metadata: asked.metadata ?? {},
    tags: asked.tags ?? [],
    hints,
    blockDevices: devices,
    volumes: devices
      .filter((device) => device.destination_type === 'volume')
      .map((device) => ({
        id: reserveVolume(cloud, device).id,
        deleteOnTermination: device.delete_on_termination ?? false,
      })),
    ports: (asked.networks ?? []).map((network) =>
      'port' in network
        ? { id: network.port, deleteOnTermination: false }
        : { id: addPort(cloud, { network_id: network.uuid }).id, deleteOnTermination: true },
    ),
  })
}

export function scheduleBuild(cloud: Cloud, server: Server): void {
  const { serverBuild } = cloud.settings.durations
  cloud.agenda.after(serverBuild / 2, () => place(cloud, server))
  cloud.agenda.after(serverBuild, () => activate(server))
}

/** Finds a host, binds the ports and attaches the volumes, or puts the server in ERROR. */
export function place(cloud: Cloud, server: Server): void {
  const { state } = cloud
  if (!isBuilding(server)) return
  const ports = server.ports.flatMap(({ id }) => state.ports.get(id) ?? [])
  if (state.flavors.get(server.flavorId)?.schedulable === false) {
    server.zone = ''
    fail(server, 'No valid host was found. ')
  } else if (ports.length < server.ports.length || ports.some((port) => port.device_id)) {
    // The loser of a race for a port unbinds it, although the winner is using it.
    for (const port of ports) bind(port, undefined)
    fail(
      server,
      `Build of instance ${server.id} aborted: Failed to allocate the network(s), not rescheduling.`,
    )
  } else {
    for (const port of ports) bind(port, server)
    server.volumes.forEach(({ id }, index) => {
      const volume = state.volumes.get(id)
      if (volume) attach(volume, server, index)
    })
    server.task = 'spawning'
  }
}

export function activate(server: Server): void {
  if (isBuilding(server)) Object.assign(server, { status: 'ACTIVE', task: null })
}

export function scheduleDeletion(cloud: Cloud, server: Server): void {
  if (server.task === 'deleting' || server.status === 'DELETED') return
  server.task = 'deleting'
  const { serverDelete, serverLinger } = cloud.settings.durations
  const { deleteFault } = server
  if (deleteFault) {
    cloud.agenda.after(serverDelete, () => fail(server, deleteFault))
    return
  }
  cloud.agenda.after(serverDelete, () => release(cloud, server))
  cloud.agenda.after(serverDelete + serverLinger, () => cloud.state.servers.delete(server.id))
}

/** Ports that were made beforehand survive, and keep their floating IPs. */
export function release(cloud: Cloud, server: Server): void {
  const { state } = cloud
  Object.assign(server, { status: 'DELETED', task: null })
  for (const port of state.ports.values()) if (port.device_id === server.id) bind(port, undefined)
  for (const { id, deleteOnTermination } of server.ports)
    if (deleteOnTermination) state.ports.delete(id)
  for (const { id, deleteOnTermination } of server.volumes) {
    const volume = state.volumes.get(id)
    if (!volume) continue
    volume.attachments = volume.attachments.filter(({ server_id }) => server_id !== server.id)
    volume.updated_at = timestamp(cloud.clock.now())
    if (volume.attachments.length > 0) continue
    if (deleteOnTermination) deleteVolume(cloud, volume)
    else volume.status = 'available'
  }
}

const isBuilding = ({ status, task }: Server): boolean => status === 'BUILD' && task !== 'deleting'

function fail(server: Server, message: string): void {
  Object.assign(server, { status: 'ERROR', task: null, fault: { code: 500, message } })
}

function bind(port: Port, server: Server | undefined): void {
  port.device_id = server?.id ?? ''
  port.device_owner = server ? `compute:${server.zone}` : ''
  port.status = server ? 'ACTIVE' : 'DOWN'
  port.revision_number++
}

function attach(volume: Volume, server: Server, index: number): void {
  const letter = String.fromCharCode(97 + index + (server.imageId ? 1 : 0))
  volume.status = 'in-use'
  volume.attachments.push({
    server_id: server.id,
    volume_id: volume.id,
    device: `/dev/vd${letter}`,
  })
}

function reserveVolume(
  cloud: Cloud,
  { source_type, uuid, volume_size, volume_type }: BlockDevice,
): Volume {
  const existing = source_type === 'volume' ? cloud.state.volumes.get(uuid ?? '') : undefined
  const volume =
    existing ??
    createVolume(cloud, { name: '', size: volume_size ?? 1, imageRef: uuid, volume_type })
  finishVolume(volume)
  if (volume.status === 'available') volume.status = 'reserved'
  return volume
}
