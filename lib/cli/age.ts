export { formatAge } from '../base/age.ts'
