import type { RequestOptions } from 'node:https'
import type { Authenticator } from '@kubernetes/client-node/dist/auth.js'
import { InputError, messageOf } from '../../base/errors.ts'
import { NetworkError } from '../../base/http/errors.ts'
import { isObject } from '../../base/json.ts'
import type { KubeCredentials } from './endpoint.ts'
import type { KubeAccess } from './kubeconfig.ts'

const PLUGIN_SECONDS = 15

/** Adds what the official client is needed for: `exec` plugins and auth providers. */
export async function pluginCredentials({
  cluster,
  user,
  source,
}: KubeAccess): Promise<(plain: KubeCredentials) => Promise<KubeCredentials>> {
  const authenticators = await loadAuthenticators().catch((cause: unknown) => {
    const message = `${source} uses a credential plugin, which the standalone forwarder leaves out. Run \`pawl forward\` instead, with the same flags except --description.`
    throw new InputError(message, { cause })
  })
  const login = {
    name: 'user',
    exec: user.exec && withInfo(user.exec, cluster),
    authProvider: user['auth-provider'],
  }
  const authenticator = authenticators.find((each) => each.isAuthProvider(login))
  return async (plain) => {
    const options: RequestOptions = { headers: {} }
    try {
      if (authenticator) await withinLimit(authenticator.applyAuthentication(login, options))
    } catch (cause) {
      if (cause instanceof NetworkError) throw cause
      const message = `${source}: its credential plugin failed: ${messageOf(cause).trim()}. Check that kubectl works with it.`
      throw new InputError(message, { cause })
    }
    const authorization = isObject(options.headers) ? options.headers.Authorization : undefined
    return {
      ...plain,
      headers: { ...plain.headers, ...(typeof authorization === 'string' && { authorization }) },
      tls: {
        ...plain.tls,
        ...(options.cert && { cert: String(options.cert), key: String(options.key) }),
      },
    }
  }
}

/** One by one, since the client's own index brings 15 MB of generated models into every build. */
function loadAuthenticators(): Promise<Authenticator[]> {
  return Promise.all([
    import('@kubernetes/client-node/dist/azure_auth.js').then((m) => new m.AzureAuth()),
    import('@kubernetes/client-node/dist/gcp_auth.js').then((m) => new m.GoogleCloudPlatformAuth()),
    import('@kubernetes/client-node/dist/exec_auth.js').then((m) => new m.ExecAuth()),
    import('@kubernetes/client-node/dist/file_auth.js').then((m) => new m.FileAuth()),
    import('@kubernetes/client-node/dist/oidc_auth.js').then((m) => new m.OpenIDConnectAuth()),
  ])
}

/** Plugins learn from this variable which version to answer in, and that nobody can be asked. */
function withInfo(
  exec: NonNullable<KubeAccess['user']['exec']>,
  cluster: KubeAccess['cluster'],
): object {
  const spec = { interactive: false, ...(exec.provideClusterInfo === true && { cluster }) }
  const value = JSON.stringify({ apiVersion: exec.apiVersion, kind: 'ExecCredential', spec })
  return { ...exec, env: [...(exec.env ?? []), { name: 'KUBERNETES_EXEC_INFO', value }] }
}

/** A plugin that waits for a person would keep its worker for ever. */
function withinLimit(login: Promise<void>): Promise<void> {
  return new Promise((resolve, reject) => {
    const message = `The kubeconfig's credential plugin gave no answer in ${PLUGIN_SECONDS} s. Log in with kubectl first.`
    const timer = setTimeout(
      () => reject(new NetworkError(message, { sent: false })),
      PLUGIN_SECONDS * 1000,
    )
    login.then(resolve, reject).finally(() => clearTimeout(timer))
  })
}
