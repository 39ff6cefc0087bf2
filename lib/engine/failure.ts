import { InputError, messageOf } from '../base/errors.ts'
import {
  DestinationRefused,
  HttpError,
  NetworkError,
  ProxyMisconfigured,
  TooLarge,
} from '../base/http/errors.ts'
import { describeAttempt, KubeError, MissingKind } from '../clients/kube/errors.ts'
import { blocked, Halt, type Outcome } from './outcome.ts'

/** The one place where an error becomes an outcome. */
export function outcomeOf(error: unknown): Outcome {
  const message = messageOf(error)
  if (error instanceof Halt) return error.outcome
  if (error instanceof MissingKind) return blocked('MissingCRD', message)
  if (error instanceof InputError) return blocked('InvalidInput', message)
  if (error instanceof DestinationRefused) return blocked('DestinationRefused', message)
  if (error instanceof TooLarge) return blocked('TooLarge', message)
  if (error instanceof KubeError && error.status === 403) return forbidden(error)
  if (error instanceof KubeError && error.status === 401) {
    return retrying('Unauthorized', `${message}. Renew the cluster's kubeconfig.`)
  }
  if (error instanceof NetworkError) {
    if (error.cause instanceof ProxyMisconfigured) return blocked('ProxyMisconfigured', message)
    return retrying('Unreachable', message)
  }
  if (!(error instanceof HttpError)) return retrying('Error', message)
  const { status, retryAfterSeconds } = error
  const reason = status === 409 ? 'Conflict' : status === 429 ? 'Throttled' : 'ServiceError'
  return { ...retrying(reason, message), ...(retryAfterSeconds && { retryAfterSeconds }) }
}

function forbidden(error: KubeError): Outcome {
  // Admission, quotas and terminating namespaces answer 403 too; only RBAC's names the user.
  const isRbac = /User ".*" cannot /.test(error.message)
  const lack = `pawl may not ${describeAttempt(error.attempt)}. Apply the output of \`pawl manifests --config fleet.yaml --cluster NAME\`. If that lacks the right too, add it to the step's rules.`
  return blocked('Forbidden', isRbac ? lack : error.message)
}

function retrying(reason: string, message: string): Outcome {
  return { phase: 'Retrying', reason, message }
}
