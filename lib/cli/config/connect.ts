import { secretSources } from '../../config/sources.ts'
import { findKubeAccess, type KubeconfigChoice } from '../../kube/kubeconfig.ts'
import { type ConnectRequest, connect } from '../../operations/connect/connect.ts'
import { table } from '../table.ts'
import { inert, println, type Terminal } from '../terminal.ts'

export interface ConnectFlags extends KubeconfigChoice, ConnectRequest {
  json?: boolean
}

export async function runConnect(flags: ConnectFlags, terminal: Terminal): Promise<void> {
  const admin = await findKubeAccess(flags, terminal.env)
  const connection = await connect(flags, admin, secretSources(terminal.env))
  if (flags.json) return println(terminal.stdout, JSON.stringify(connection))
  const { cluster, server, modes, saved, removed, notes } = connection
  println(
    terminal.stdout,
    `${cluster} is connected to ${inert(server)}.`,
    table(Object.entries(modes), '  '),
    ...saved.map((path) => `Saved ${path}`),
    ...removed.map((object) => `Removed ${inert(object)}`),
    ...notes.map(inert),
    `Next: pawl doctor --config ${flags.config} --cluster ${cluster}`,
  )
}
