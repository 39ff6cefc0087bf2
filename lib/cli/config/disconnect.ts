import { shellWord } from '../../base/shell-word.ts'
import type { KubeconfigChoice } from '../../clients/kube/kubeconfig.ts'
import { POD_ACCOUNT } from '../../clients/kube/pod-account.ts'
import { disconnect } from '../../operations/connect/disconnect.ts'
import { asAdministrator } from '../../operations/fleet/rights.ts'
import { pushCommand } from '../../runtime/config/advice.ts'
import { secretSources } from '../../runtime/config/sources.ts'
import { confirm } from '../confirm.ts'
import { EXIT, inert, println, type Terminal } from '../terminal.ts'
import { findAdministrator } from './administrator.ts'

export interface DisconnectFlags extends KubeconfigChoice {
  name: string
  config: string
  dryRun?: boolean
  yes?: boolean
  json?: boolean
}

export async function runDisconnect(flags: DisconnectFlags, terminal: Terminal): Promise<void> {
  const { env, stdout, stderr } = terminal
  const admin = await findAdministrator(flags, terminal)
  const ask = (question: string): Promise<boolean> => {
    if (!flags.yes && !terminal.stdin.isTTY) println(stderr, inert(question))
    return confirm(inert(question), flags, terminal)
  }
  const where = [
    ...(flags.kubeconfig ? ['--kubeconfig', shellWord(flags.kubeconfig)] : []),
    ...(admin.source === POD_ACCOUNT ? [] : ['--context', shellWord(admin.context)]),
  ]
  const request = { ...flags, app: await terminal.app(), where, confirm: ask }
  const done = await asAdministrator(admin.source, disconnect(request, admin, secretSources(env)))
  if (!done) return terminal.setExitCode(EXIT.unfinished)
  if (flags.json) return println(stdout, JSON.stringify(done))
  println(
    stdout,
    ...done.removed.map((each) => `${flags.dryRun ? 'Would remove' : 'Removed'} ${inert(each)}`),
    ...done.notes.map(inert),
    flags.dryRun
      ? 'Dry run: nothing was changed.'
      : `${done.cluster} is disconnected. A deployed fleet learns of this from ${pushCommand(flags.config)}.`,
  )
}
