import { handle, type LambdaEvent } from 'hono/aws-lambda'
import { createWebhook } from '../ingress/app.ts'
import { declarations } from '../steps/index.ts'
import { onFirstUse } from './runtime.ts'

/** The Lambda handler behind the webhook's Function URL. */
export function webhookFunction(): (event: LambdaEvent) => Promise<unknown> {
  const handler = onFirstUse(({ directory, engine }) =>
    handle(createWebhook({ ...engine, senders: directory, declarations })),
  )
  return async (event) => (await handler())(event)
}
