import { build } from '../../scripts/build.ts'

/** Brings `dist` up to date, so that tests of the bundles never run old code. */
export default async function setup(): Promise<void> {
  await build()
}
