import type { Command } from 'commander'
import { examples } from '../arguments.ts'
import { withClusterFlags } from '../cluster-flags.ts'
import type { Terminal } from '../terminal.ts'

const DESCRIPTIONS = {
  pause: 'make pawl leave one object alone, its deletion included',
  resume: 'let pawl act on a paused object again',
}

export function pause(program: Command, terminal: Terminal): void {
  for (const [name, description] of Object.entries(DESCRIPTIONS)) {
    withClusterFlags(program.command(name))
      .description(description)
      .argument('<step>', 'such as ensure-server')
      .argument('<target>', '[NAMESPACE/]NAME')
      .option('-n, --namespace <namespace>', "for a bare NAME (default: the context's)")
      .option('--json', 'print the result as one JSON line')
      .addHelpText('after', examples(`pawl ${name} ensure-server team-a/web`))
      .action(async (step, target, flags) =>
        (await import('../pause.ts')).runPause(
          { ...flags, step, target, paused: name === 'pause' },
          terminal,
        ),
      )
  }
}
