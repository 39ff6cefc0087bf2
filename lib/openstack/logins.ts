import { LRUCache } from 'lru-cache'
import { digest } from '../base/json.ts'
import type { ClientContext } from '../http/client-context.ts'
import type { Credentials } from './credentials.ts'
import { LoginRefused } from './errors.ts'
import { type Login, logIn } from './keystone.ts'

// These outlive a run, so that a warm function logs in once for each token's life.
const logins = new LRUCache<string, Login>({ max: 500 })
const underWay = new Map<string, Promise<Login>>()

const keyOf = (credentials: Credentials): string => digest(credentials, 64)

/** A live login: the kept one, one that another run is making, or a new one. */
export async function currentLogin(
  credentials: Credentials,
  context: ClientContext,
): Promise<Login> {
  context.redactor.add(credentials.auth.secret)
  const key = keyOf(credentials)
  const kept = logins.get(key)
  const login =
    kept && context.clock.now() < kept.renewAt ? kept : await joinOrLogIn(key, credentials, context)
  context.redactor.add(login.token)
  return login
}

/** Drops a login that proved stale, unless another run has already replaced it. */
export function forgetLogin(credentials: Credentials, stale: Login): void {
  const key = keyOf(credentials)
  if (logins.peek(key) === stale) logins.delete(key)
}

async function joinOrLogIn(
  key: string,
  credentials: Credentials,
  context: ClientContext,
): Promise<Login> {
  const shared = underWay.get(key)
  try {
    if (shared) return await shared
  } catch (error) {
    // A refusal holds for everyone, and repeating it could lock the account. Any other failure
    // may be the other run's own: its deadline, or its cluster's allowed hosts.
    if (error instanceof LoginRefused) throw error
  }
  const own = logIn(credentials, context)
  underWay.set(key, own)
  try {
    const login = await own
    logins.set(key, login)
    return login
  } finally {
    if (underWay.get(key) === own) underWay.delete(key)
  }
}
