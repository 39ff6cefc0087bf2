import { stepFunction } from '../lib/lambda/step-function.ts'
import { step } from '../lib/steps/generate-cpms/step.ts'

export const handler = stepFunction(step)
