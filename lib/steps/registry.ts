// One line a step. Only declarations belong here: the webhook and the forwarder load this file.
export { declaration as clearCpmsAz } from './clear-cpms-az/declaration.ts'
export { declaration as ensureImage } from './ensure-image/declaration.ts'
export { declaration as ensureImageCustomization } from './ensure-image-customization/declaration.ts'
export { declaration as ensureServer } from './ensure-server/declaration.ts'
export { declaration as generateCpms } from './generate-cpms/declaration.ts'
export { declaration as grantCvoMetrics } from './grant-cvo-metrics/declaration.ts'
export { declaration as importImage } from './import-image/declaration.ts'
