import { readTextFile } from '../input/text.ts'
import { packagePath } from '../local/package-root.ts'

/** The built forwarder, which travels to a cluster in a ConfigMap. */
export function readForwarderScript(): Promise<string> {
  return readTextFile(packagePath('dist', 'forwarder', 'forwarder.mjs'))
}
