// One line a step.
export { scene as clearCpmsAz } from './scenes/clear-cpms-az.ts'
