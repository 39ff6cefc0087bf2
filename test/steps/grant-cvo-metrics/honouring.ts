import { kinds } from '../../../lib/clients/kube/kinds.ts'
import { mayQuery } from '../../../lib/steps/grant-cvo-metrics/access.ts'
import { ACCESS } from '../../../lib/steps/grant-cvo-metrics/names.ts'
import { until } from '../../support/cluster.ts'

/** The authorizer learns of a binding a moment late, and the reconcile would then end at a wait by chance. */
export const honouringBindings = (admin) => async (effect, perform) => {
  const result = await perform()
  const namespace = new RegExp(`^patch RoleBinding (\\S+)/${ACCESS}$`).exec(effect.what)?.[1]
  if (namespace) {
    const { subjects } = await admin.get(kinds.roleBinding, { namespace, name: ACCESS })
    await until(() => mayQuery(admin, subjects[0]))
  }
  return result
}
