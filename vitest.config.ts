import { defineConfig } from 'vitest/config'
import { LongestFirst } from './test/support/longest-first.ts'

/** A test's tier is in its name: `x.cluster.test.ts`, `x.e2e.test.ts`; plain `x.test.ts` is a unit. */
const TIERS = ['cluster', 'e2e', 'faults', 'cloud', 'chaos', 'infra', 'peer', 'browser', 'package']
const API_SERVER = 'test/support/setup-api-server.ts'
const BUNDLES = 'test/support/setup-bundles.ts'

function tier(name: string, seconds: number, globalSetup: string[] = []) {
  const include = [`test/**/*.${name}.test.ts`]
  const timeouts = { testTimeout: seconds * 1000, hookTimeout: Math.max(seconds, 120) * 1000 }
  return { extends: true as const, test: { name, include, globalSetup, ...timeouts } }
}

export default defineConfig({
  test: {
    maxWorkers: 3,
    sequence: { sequencer: LongestFirst },
    // No test mocks a module, and loading them afresh for each file would take most of the time.
    isolate: false,
    setupFiles: ['test/support/setup-file.ts'],
    env: {
      AWS_ACCESS_KEY_ID: 'local',
      AWS_SECRET_ACCESS_KEY: 'local',
      AWS_REGION: 'us-east-1',
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    },
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: TIERS.map((name) => `test/**/*.${name}.test.ts`),
          testTimeout: 60_000,
        },
      },
      tier('cluster', 60, [API_SERVER]),
      tier('e2e', 180, [BUNDLES]),
      tier('faults', 900, [BUNDLES, API_SERVER]),
      tier('cloud', 600, [API_SERVER]),
      tier('chaos', 1800, [BUNDLES]),
      tier('infra', 600, [BUNDLES, 'test/infra/setup-sst.ts']),
      tier('peer', 120, [API_SERVER]),
      tier('browser', 120, [BUNDLES]),
      tier('package', 900, ['test/package/setup.ts', 'test/infra/setup-sst.ts']),
    ],
  },
})
