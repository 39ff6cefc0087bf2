// One line a command.
export { demo } from './demo.ts'
export { invoke } from './invoke.ts'
export { manifests } from './manifests.ts'
export { serve } from './serve.ts'
