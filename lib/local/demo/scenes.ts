// One line a step.
export { scene as clearCpmsAz } from './scenes/clear-cpms-az.ts'
export { scene as ensureImage } from './scenes/ensure-image.ts'
export { scene as ensureImageCustomization } from './scenes/ensure-image-customization.ts'
export { scene as ensureServer } from './scenes/ensure-server.ts'
export { scene as generateCpms } from './scenes/generate-cpms.ts'
export { scene as grantCvoMetrics } from './scenes/grant-cvo-metrics.ts'
export { scene as importImage } from './scenes/import-image.ts'
