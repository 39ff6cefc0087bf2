import { delimiter } from 'node:path'
import { baseManifests } from '../../infra/cluster/manifests.ts'
import { recordCrd } from '../../infra/cluster/record-crd.ts'
import { directKube } from '../../lib/kube/connect.ts'
import { parseKubeconfig } from '../../lib/kube/kubeconfig.ts'
import { applyManifests } from '../../lib/kube/manifests.ts'
import { type ApiServer, startApiServer } from '../../lib/local/api-server/start.ts'
import { installCrds } from '../../lib/local/crds/install.ts'
import { loadCrds } from '../../lib/local/crds/load.ts'
import { standInCrds } from '../../lib/local/crds/stand-ins.ts'

/** The folders of upstream CRDs that `PAWL_CRD_DIR` lists. With none, tests run on the stand-ins. */
export const upstreamCrdFolders = (process.env.PAWL_CRD_DIR ?? '').split(delimiter).filter(Boolean)

/** A server with pawl's and the other projects' CRDs, for a test that cannot share one. Stop it after. */
export async function startTestApiServer(): Promise<ApiServer> {
  const crds = upstreamCrdFolders.length > 0 ? await loadCrds(upstreamCrdFolders) : standInCrds()
  const server = await startApiServer({ gcPercent: 300 })
  try {
    await installCrds(server, [...crds, recordCrd])
    const admin = parseKubeconfig([{ text: server.kubeconfig, source: server.kubeconfigPath }])
    await applyManifests(directKube(admin), baseManifests)
    return server
  } catch (error) {
    await server.stop()
    throw error
  }
}
