import type { Step } from '../engine/step.ts'
import { declarationOf } from './index.ts'

/** Loads one step's code. The bundler expands the pattern, so a new folder needs no line here. */
export async function loadStep(name: string): Promise<Step> {
  const module: { step: Step } = await import(`../steps/${declarationOf(name).name}/step.ts`)
  return module.step
}
