import type { Plugin } from 'esbuild'

/** What a bundle gets in place of a module that costs more at import than it is worth. */
interface Substitute {
  /** Matches the name in the `import`. */
  specifier: RegExp
  /** Limits the substitute to importers whose path matches. */
  importer?: RegExp
  source: string
}

const IN_CLIENT_NODE = /@kubernetes[\\/]client-node[\\/]dist[\\/]/
const IN_KUBECONFIG = /@kubernetes[\\/]client-node[\\/]dist[\\/]config\.js$/
const GENERATED = '@kubernetes/client-node/dist/gen'

/** Exports that work as the module's own do, but run the module only when first called. */
function deferred(module: string, ...names: string[]): string {
  const forwarders = names.map(
    (name) => `export function ${name}(...args) {
      const real = require(${JSON.stringify(module)}).${name}
      return new.target ? new real(...args) : real(...args)
    }`,
  )
  return [...forwarders, `export default { ${names.join(', ')} }`].join('\n')
}

/** A package that client-node needs for only some kubeconfigs. */
function seldomUsed(module: string, importer: RegExp, ...names: string[]): Substitute {
  return { specifier: new RegExp(`^${module}$`), importer, source: deferred(module, ...names) }
}

const SUBSTITUTES: Substitute[] = [
  {
    // The index holds every generated model and API; KubeConfig takes two small things from it.
    specifier: /^\.\/gen\/index\.js$/,
    importer: IN_KUBECONFIG,
    source: `${deferred(`${GENERATED}/configuration.js`, 'createConfiguration')}
      export { ServerConfiguration } from '${GENERATED}/servers.js'`,
  },
  seldomUsed('openid-client', IN_CLIENT_NODE, 'discovery', 'refreshTokenGrant'),
  seldomUsed('jsonpath-plus', IN_CLIENT_NODE, 'JSONPath'),
  seldomUsed('socks-proxy-agent', IN_KUBECONFIG, 'SocksProxyAgent'),
  seldomUsed('hpagent', IN_KUBECONFIG, 'HttpProxyAgent', 'HttpsProxyAgent'),
  seldomUsed('node-fetch', IN_KUBECONFIG, 'Headers'),
  seldomUsed('js-yaml', IN_KUBECONFIG, 'load'),
  // node-fetch's URL polyfill is large, and loads punycode, whose deprecation Lambda logs as an error.
  { specifier: /^whatwg-url$/, source: 'exports.URL = URL' },
  // An ES import reads every export, and reading `http.WebSocket` makes Node load all of undici.
  { specifier: /^(node:)?http$/, source: "module.exports = process.getBuiltinModule('http')" },
]

/**
 * Cuts a bundle's size and cold start. It leans on the layout of the pinned client-node, so
 * test/scripts/build.test.ts runs what it produces.
 */
export const lean: Plugin = {
  name: 'lean',
  setup(build) {
    const resolveDir = build.initialOptions.absWorkingDir ?? process.cwd()
    for (const [index, { specifier, importer, source }] of SUBSTITUTES.entries()) {
      const namespace = `lean-${index}`
      build.onResolve({ filter: specifier, namespace: 'file' }, (request) =>
        (importer?.test(request.importer) ?? true)
          ? { path: request.path.replace(/^node:/, ''), namespace }
          : undefined,
      )
      build.onLoad({ filter: /./, namespace }, () => ({ contents: source, resolveDir }))
    }
  },
}
