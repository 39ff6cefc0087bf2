import { expect, test } from 'vitest'
import { refused, type World } from './world.ts'

const device = ({ id }, fields) => ({
  source_type: 'volume',
  destination_type: 'volume',
  uuid: id,
  boot_index: -1,
  delete_on_termination: true,
  ...fields,
})

export async function novaVolumesContract(world: World) {
  const { nova, cinder, newServer, builtServer } = world
  const readyVolume = async (fields = {}) => world.builtVolume((await world.newVolume(fields)).id)
  const rootVolume = () => readyVolume({ imageRef: world.image.id, size: world.imageGiB })
  const bootFrom = (root, ...others) => ({
    imageRef: '',
    block_device_mapping_v2: [device(root, { boot_index: 0 }), ...others],
  })

  test('a server holds its volumes, and takes along those that are marked so', async () => {
    const [root, kept] = await Promise.all([rootVolume(), readyVolume()])
    const fields = bootFrom(root, device(kept, { tag: 'data', delete_on_termination: false }))
    const { id } = await newServer(fields, { microversion: '2.53' })
    expect((await world.volume(root.id)).status).not.toBe('available')

    const server = await builtServer(id)
    expect(server).toMatchObject({ status: 'ACTIVE', image: '' })
    expect(server['os-extended-volumes:volumes_attached']).toContainEqual({
      id: root.id,
      delete_on_termination: true,
    })
    expect(await world.volume(root.id)).toMatchObject({
      status: 'in-use',
      attachments: [{ server_id: id }],
    })
    await refused(cinder.delete(`volumes/${root.id}`), 400, /status must be available/)
    await refused(newServer(bootFrom(root)), 400, /status must be|already attached/)

    await nova.delete(`servers/${id}`)
    await world.gone(cinder, `volumes/${root.id}`)
    await world.until(async () =>
      expect(await world.volume(kept.id)).toMatchObject({ status: 'available', attachments: [] }),
    )
  })

  test('a blank volume cannot be booted from', async () => {
    await refused(newServer(bootFrom(await readyVolume())), 400, /not bootable/)
  })

  test.runIf(world.unschedulableFlavor)(
    'a server in ERROR keeps its volume reserved until it is deleted',
    async () => {
      const root = await rootVolume()
      const { id } = await newServer({ ...bootFrom(root), flavorRef: world.unschedulableFlavor.id })
      expect((await builtServer(id)).status).toBe('ERROR')
      expect(await world.volume(root.id)).toMatchObject({ status: 'reserved', attachments: [] })
      await nova.delete(`servers/${id}`)
      await world.gone(cinder, `volumes/${root.id}`)
    },
  )

  const types = world.session.has('volume') ? (await cinder.get('types')).volume_types : []
  const shared = types.find(({ extra_specs }) => extra_specs?.multiattach === '<is> True')
  test.runIf(shared)('a multiattach volume says so, and needs 2.60', async () => {
    const volume = await readyVolume({ volume_type: shared.name })
    expect(volume).toMatchObject({ multiattach: true, volume_type: shared.name })
    const image = {
      source_type: 'image',
      destination_type: 'local',
      uuid: world.image.id,
      boot_index: 0,
    }
    const fields = { block_device_mapping_v2: [image, device(volume, {})] }
    await refused(newServer(fields, { microversion: '2.59' }), 400, /2\.60/)
    const { id } = await newServer(fields, { microversion: '2.60' })
    expect((await builtServer(id)).status).toBe('ACTIVE')
    await nova.delete(`servers/${id}`)
    await world.gone(cinder, `volumes/${volume.id}`)
  })
}
