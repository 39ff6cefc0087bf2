import type { Scene } from './scene.ts'
import * as registry from './scenes.ts'

const all: readonly Scene[] = Object.values(registry)

/** These steps' scenes and those that they need, each after its needs. Default: every scene. */
export function scenesFor(steps: readonly string[] = all.map(({ step }) => step)): Scene[] {
  const scenes = all.filter(({ step }) => steps.includes(step))
  return [
    ...new Set(scenes.flatMap((scene) => [...(scene.needs ? scenesFor(scene.needs) : []), scene])),
  ]
}
