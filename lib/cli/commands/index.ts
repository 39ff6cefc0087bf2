// One line a command.
export { config } from './config.ts'
export { demo } from './demo.ts'
export { forward } from './forward.ts'
export { invoke } from './invoke.ts'
export { manifests } from './manifests.ts'
export { serve } from './serve.ts'
export { status } from './status.ts'
