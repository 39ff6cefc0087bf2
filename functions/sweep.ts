import { sweepFunction } from '../lib/lambda/sweep-function.ts'

export const handler = sweepFunction()
