import { execFileSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

/** A new self-signed certificate for 127.0.0.1, which is its own CA. */
export function loopbackCertificate() {
  const folder = mkdtempSync(join(tmpdir(), 'pawl-certificate-'))
  const command =
    'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=pawl-test ' +
    '-addext subjectAltName=IP:127.0.0.1 -keyout key -out cert'
  try {
    execFileSync('openssl', command.split(' '), { cwd: folder, stdio: 'pipe' })
    const read = (name) => readFileSync(join(folder, name), 'utf8')
    return { cert: read('cert'), key: read('key') }
  } finally {
    rmSync(folder, { recursive: true })
  }
}
