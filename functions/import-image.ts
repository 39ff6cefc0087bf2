import { stepFunction } from '../lib/lambda/step-function.ts'
import { step } from '../lib/steps/import-image/step.ts'

export const handler = stepFunction(step)
