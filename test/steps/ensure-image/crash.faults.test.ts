import { crashMatrix } from '../../support/crash-matrix.ts'
import { FILES_4, FILES_5, given, PASSWORD, payloadOf } from './stage.ts'

async function create() {
  const stage = await given({ mode: 'sole', payload: await payloadOf(FILES_4) })
  return {
    ...stage,
    secrets: [PASSWORD, `ann:${PASSWORD}`],
    tick: () => stage.orcReports('Success'),
    state: async () => ({
      images: (await stage.images()).map(({ metadata, spec }) => ({
        name: metadata.name,
        owners: metadata.ownerReferences.map(({ kind, name }) => `${kind} ${name}`),
        finalizers: metadata.finalizers,
        spec,
      })),
      conditions: (await stage.conditions()).map(({ lastTransitionTime: _, ...rest }) => rest),
    }),
  }
}

const afterCreate = (change) => async () => {
  const stage = await create()
  await stage.pawl.settle(stage.target, stage.tick)
  await change(stage)
  return stage
}

// Images go with their cluster, so the step has no part in a deletion.
crashMatrix('ensure-image', {
  create,
  change: afterCreate(async ({ registry, editPool }) => {
    await editPool({
      release: { image: registry.push('ocp/release:next', await payloadOf(FILES_5)) },
    })
  }),
  'new credentials': afterCreate(({ editCluster }) =>
    editCluster({ platform: { openstack: { identityRef: { name: 'rotated' } } } }),
  ),
})
