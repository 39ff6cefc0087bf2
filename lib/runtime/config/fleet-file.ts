import { dirname, resolve } from 'node:path'
import { LRUCache } from 'lru-cache'
import { InputError } from '../../base/errors.ts'
import { parseProxy } from '../../base/http/proxy.ts'
import type { Network } from '../../base/http/site.ts'
import { parseCertificates } from '../../base/http/trust.ts'
import { parseInput } from '../../base/input/parse.ts'
import { suggest } from '../../base/input/suggest.ts'
import { NotText, readTextFile } from '../../base/input/text.ts'
import { bareToken } from '../../base/input/token.ts'
import { parseYaml } from '../../base/input/yaml.ts'
import {
  type KubeAccess,
  type KubeconfigText,
  parseKubeconfig,
  podAccess,
} from '../../clients/kube/kubeconfig.ts'
import { connectCommand } from './advice.ts'
import {
  type ClusterConfig,
  type ConfigurableApp,
  type FleetConfig,
  fleetSchema,
  IN_CLUSTER,
  REFERENCE,
} from './schema.ts'

/** Anything shorter could be guessed by whoever finds the webhook. */
const SHORTEST_TOKEN = 8
const IF_DER = 'Convert a DER file with `openssl x509 -inform der`.'

/** A `fleet.yaml` that is valid. Its references are not yet followed. */
export interface FleetFile {
  path: string
  config: FleetConfig
}

/** Where references lead. */
export interface SecretSources {
  env: NodeJS.ProcessEnv
  /** Resolves to `undefined` if there is no such SSM parameter. */
  readParameter(name: string, region: string | undefined): Promise<string | undefined>
}

export async function readFleetFile(path: string, app: ConfigurableApp): Promise<FleetFile> {
  return parseFleetFile(await readTextFile(path), path, app)
}

export function parseFleetFile(text: string, path: string, app: ConfigurableApp): FleetFile {
  return { path, config: parseInput(fleetSchema(app), parseYaml(text, path), path) }
}

export function clusterConfig({ path, config }: FleetFile, name: string): ClusterConfig {
  const cluster = Object.hasOwn(config.clusters, name) ? config.clusters[name] : undefined
  if (cluster) return cluster
  throw new InputError(
    `${path} has no cluster "${name}". ${suggest(name, Object.keys(config.clusters))}`,
  )
}

export async function readAccess(
  file: FleetFile,
  name: string,
  sources: SecretSources,
): Promise<KubeAccess> {
  const { kubeconfig, context } = clusterConfig(file, name)
  const field = `clusters.${name}.kubeconfig`
  const access =
    kubeconfig === IN_CLUSTER
      ? podAccess(sources.env)
      : parseIfChanged(await follow(file, field, kubeconfig, sources), context)
  if (!access) {
    throw new InputError(
      `${file.path}: ${field}: ${IN_CLUSTER} works only in a Pod. Install the Helm chart, or set it to file:${name}.kubeconfig and run ${connectCommand(name, file.path)}.`,
    )
  }
  const network = await readNetwork(file, name, sources)
  return { ...access, ...(network && { network }) }
}

export function isInCluster(file: FleetFile, name: string): boolean {
  return clusterConfig(file, name).kubeconfig === IN_CLUSTER
}

// `serve` reads every kubeconfig every few seconds, and YAML is slow to parse.
const parsed = new LRUCache<string, { text: string; access: KubeAccess }>({ max: 20_000 })

function parseIfChanged(file: KubeconfigText, context: string | undefined): KubeAccess {
  const key = JSON.stringify([file.source, file.folder, context])
  const known = parsed.get(key)
  if (known?.text === file.text) return known.access
  const access = parseKubeconfig([file], context)
  parsed.set(key, { text: file.text, access })
  return access
}

/** The cluster need not be in the file yet. `undefined` if the file says nothing of its network. */
export async function readNetwork(
  file: FleetFile,
  name: string,
  sources: SecretSources,
): Promise<Network | undefined> {
  const readCa = async (field: string, reference: string | undefined): Promise<string> => {
    if (!reference) return ''
    const { text } = await follow(file, field, reference, sources).catch((error: Error) => {
      throw error.cause instanceof NotText ? new InputError(`${error.message} ${IF_DER}`) : error
    })
    const certificates = parseCertificates(text).join('')
    if (certificates) return certificates
    throw new InputError(`${file.path}: ${field}: ${reference} holds no PEM certificate. ${IF_DER}`)
  }
  const readUrl = async (field: string, given: string): Promise<string> => {
    const { text } = REFERENCE.test(given)
      ? await follow(file, field, given, sources)
      : { text: given }
    return parseProxy({ url: text.trim(), source: `${file.path}: ${field}` }).href
  }
  const own = file.config.clusters[name]
  const extraCa =
    (await readCa('extraCa', file.config.extraCa)) +
    (await readCa(`clusters.${name}.extraCa`, own?.extraCa))
  const proxy = own?.proxy && {
    ...own.proxy,
    url: await readUrl(`clusters.${name}.proxy.url`, own.proxy.url),
  }
  return extraCa || proxy ? { extraCa: extraCa || undefined, proxy } : undefined
}

export function readTokens(
  file: FleetFile,
  name: string,
  sources: SecretSources,
): Promise<string[]> {
  const read = (reference: string, index: number): Promise<string> =>
    readToken(file, { name, reference, index }, sources)
  return Promise.all(clusterConfig(file, name).tokens.map(read))
}

export async function readToken(
  file: FleetFile,
  { name, reference, index }: { name: string; reference: string; index: number },
  sources: SecretSources,
): Promise<string> {
  const field = `clusters.${name}.tokens[${index}]`
  const token = bareToken((await follow(file, field, reference, sources)).text)
  if (token.length >= SHORTEST_TOKEN && /^[\x21-\x7e]+$/.test(token)) return token
  throw new InputError(
    `${file.path}: ${field}: ${reference} must hold one token of at least ${SHORTEST_TOKEN} characters, with no spaces. Make one with \`openssl rand -hex 32\`.`,
  )
}

async function follow(
  { path, config }: FleetFile,
  field: string,
  reference: string,
  { env, readParameter }: SecretSources,
): Promise<KubeconfigText> {
  const name = reference.slice(reference.indexOf(':') + 1)
  const fail = (problem: string, cause?: Error): never => {
    throw new InputError(`${path}: ${field}: ${problem}`, { cause })
  }
  if (reference.startsWith('file:')) {
    const source = resolve(dirname(path), name)
    const text = await readTextFile(source).catch((error: Error) => fail(error.message, error))
    return { text, source, folder: dirname(source) }
  }
  const text = reference.startsWith('env:')
    ? env[name] || fail(`the environment variable ${name} is not set. Export it.`)
    : ((await readParameter(name, config.deploy?.region)) ??
      fail(`there is no SSM parameter ${name}. Create it, or check the region.`))
  return { text, source: reference, folder: dirname(path) }
}
