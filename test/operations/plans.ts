import { expect } from 'vitest'
import { createHttp } from '../../lib/base/http/client.ts'
import { NOT_YET_KNOWN } from '../../lib/base/write.ts'
import { plan } from '../../lib/engine/plan.ts'

/** Under the harness's account, and by default with its settings. */
export function planOf(pawl, target, settings = pawl.cluster.steps[pawl.step.name]) {
  const { step, cluster, engine } = pawl
  return plan({ step, cluster, settings, key: pawl.keyOf(target) }, engine)
}

/** Matches a change that is the same, but for the values that are not yet known. */
export function withUnknowns({ verb, resource, diff }) {
  const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
  const loosely = (text) =>
    text.includes(NOT_YET_KNOWN)
      ? expect.stringMatching(
          new RegExp(`^${text.split(NOT_YET_KNOWN).map(escaped).join('\\S+')}$`),
        )
      : text
  return { verb, resource: loosely(resource), diff: diff.map(loosely) }
}

/** The server's own housekeeping, and reviews, which store nothing. */
const NOT_COUNTED =
  /resource="(leases|endpoints|endpointslices|\w+reviews|ipaddresses|servicecidrs|flowschemas|customresourcedefinitions)"|dry_run="All"/

/** Every request to write that the API server has answered, refused ones too. */
export async function apiWrites({ url, ca, adminToken }) {
  const headers = { authorization: `Bearer ${adminToken}` }
  const reply = await createHttp()({ url: `${url}/metrics`, tls: { ca }, headers })
  return (await reply.text(64 * 2 ** 20))
    .match(/^apiserver_request_total\{.*verb="(POST|PUT|PATCH|APPLY|DELETE)".*/gm)
    .filter((line) => !NOT_COUNTED.test(line))
    .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0)
}

export const cloudWrites = ({ requests }) =>
  requests.filter(({ method, service }) => method !== 'GET' && service !== 'identity').length
