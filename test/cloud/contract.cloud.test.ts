import { realCloudAccess } from '../support/cloud.ts'
import { defineContract } from './contract/suite.ts'
import { openWorld } from './contract/world.ts'

defineContract(await openWorld(await realCloudAccess(), { env: process.env, pollMs: 700 }), {
  concurrent: true,
})
