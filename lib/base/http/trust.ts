import { hash, X509Certificate } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls'
import { LRUCache } from 'lru-cache'
import { decodeFile } from '../input/text.ts'
import type { Site } from './site.ts'

/** PEM text throughout. */
export interface Tls {
  /** Takes the place of the machine's CAs. */
  ca?: string | undefined
  /** Trusted beside the others. */
  extraCa?: string | undefined
  cert?: string | undefined
  key?: string | undefined
  servername?: string | undefined
  /** Skips verification of the server's certificate. */
  insecure?: boolean | undefined
}

/** Where Debian, Red Hat, SUSE, and Alpine and macOS keep the system's CAs. */
const SYSTEM_FILES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
]
const CERTIFICATE = /-----BEGIN (?:TRUSTED |X509 )?CERTIFICATE-----[^-]+-----END [A-Z\d ]+-----/g

// One with the machine's CAs takes tens of milliseconds to make, and far more room than a cluster's.
const contexts = new LRUCache<string, SecureContext>({ maxSize: 5000 })

// Each request asks, and a bundle can be hundreds of kilobytes.
const digests = new LRUCache<string, string>({
  maxSize: 16 * 1024 * 1024,
  sizeCalculation: (_digest, pem) => pem.length,
})

function digestOf(pem: string | undefined): string | undefined {
  if (!pem) return undefined
  const digest = digests.get(pem) ?? hash('sha256', pem, 'base64')
  digests.set(pem, digest)
  return digest
}

/** JSON that is equal only where the same is trusted, and the same is shown. */
export function trustKey(tls: Tls, site: Site): unknown[] {
  const own: Record<keyof Tls, unknown> = {
    ca: digestOf(tls.ca),
    extraCa: digestOf(tls.extraCa),
    cert: digestOf(tls.cert),
    key: digestOf(tls.key),
    servername: tls.servername,
    insecure: tls.insecure,
  }
  return [own, digestOf(site.extraCa), site.certFile, site.certFolders, site.nodeCertFile]
}

export function secureContextFor(tls: Tls, site: Site): SecureContext {
  const { ca, cert, key } = tls
  const id = JSON.stringify(trustKey(tls, site))
  const context =
    contexts.get(id) ??
    // As in Go and curl, an issuing CA is trusted without its root.
    createSecureContext({ ca: trustedCas(tls, site), cert, key, allowPartialTrustChain: true })
  contexts.set(id, context, { size: ca ? 1 : 10 })
  return context
}

/** One certificate each, since OpenSSL stops reading a bundle at the first that is damaged. */
export function trustedCas({ ca, extraCa }: Tls, site: Site): string[] {
  const bundles = [...(ca ? [ca] : machineCas(site)), extraCa, site.extraCa]
  const all = bundles.flatMap(certificatesIn)
  return [...new Map(all.map((pem) => [pem.replace(/\s/g, ''), pem])).values()]
}

const certificatesIn = (pem = ''): string[] => pem.match(CERTIFICATE) ?? []

/** The certificates in PEM text, less any that are damaged. */
export const parseCertificates = (pem: string | undefined): X509Certificate[] =>
  certificatesIn(pem).flatMap((block) => ifReadable(() => [new X509Certificate(block)]))

function machineCas({ certFile, certFolders, nodeCertFile }: Site): string[] {
  const inFolders = (certFolders?.split(delimiter) ?? []).flatMap((folder) =>
    ifReadable(() => readdirSync(folder).map((name) => join(folder, name))),
  )
  const files = [...(certFile ? [certFile] : SYSTEM_FILES), ...inFolders, nodeCertFile ?? []].flat()
  return [
    ...rootCertificates,
    ...files.flatMap((file) => ifReadable(() => [decodeFile(readFileSync(file), file)])),
  ]
}

/** Like Go, this passes over what is absent or is no certificate. */
function ifReadable<T>(read: () => T[]): T[] {
  try {
    return read()
  } catch {
    return []
  }
}
