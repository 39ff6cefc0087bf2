import { createInterface } from 'node:readline'
import { InputError } from '../base/errors.ts'
import type { Terminal } from './terminal.ts'

/** Whether the person agrees. With nobody to ask, only `--yes` does. */
export async function confirm(
  question: string,
  { yes, signal }: { yes?: boolean | undefined; signal?: AbortSignal },
  { stdin, stderr }: Terminal,
): Promise<boolean> {
  if (yes) return true
  if (!stdin.isTTY) {
    throw new InputError(
      'Nothing was changed, since there is no terminal to ask on. Add --yes to go ahead.',
    )
  }
  stderr.write(`${question} [y/N] `)
  const lines = createInterface({ input: stdin, signal })
  const answer = await lines[Symbol.asyncIterator]().next()
  lines.close()
  const isAgreed = /^y(es)?$/i.test(String(answer.value).trim())
  if (!isAgreed) stderr.write('Nothing was changed.\n')
  return isAgreed
}
