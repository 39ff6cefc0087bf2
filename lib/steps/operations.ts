import { operations as ensureBastion } from './ensure-bastion/operations.ts'
import { operations as ensureImage } from './ensure-image/operations.ts'
import { operations as ensureImageCustomization } from './ensure-image-customization/operations.ts'
import { operations as ensureMachine } from './ensure-machine/operations.ts'
import { operations as ensureServer } from './ensure-server/operations.ts'
import { operations as generateCpms } from './generate-cpms/operations.ts'
import { operations as grantCvoMetrics } from './grant-cvo-metrics/operations.ts'
import { operations as importImage } from './import-image/operations.ts'
import type { Operations } from './shared/operations.ts'

// A step that calls no cloud, has no rival operator and leaves nothing behind needs no line here.
const BY_STEP: Readonly<Record<string, Operations>> = {
  'ensure-bastion': ensureBastion,
  'ensure-image': ensureImage,
  'ensure-image-customization': ensureImageCustomization,
  'ensure-machine': ensureMachine,
  'ensure-server': ensureServer,
  'generate-cpms': generateCpms,
  'grant-cvo-metrics': grantCvoMetrics,
  'import-image': importImage,
}

export function operationsOf(step: string): Operations {
  return BY_STEP[step] ?? {}
}
