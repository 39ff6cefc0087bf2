import { webhookFunction } from '../lib/lambda/webhook-function.ts'

export const handler = webhookFunction()
