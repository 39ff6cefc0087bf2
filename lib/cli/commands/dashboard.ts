import type { Command } from 'commander'
import { examples, parseAddress, parseSeconds } from '../arguments.ts'
import { withClusterFlags } from '../cluster-flags.ts'
import type { Terminal } from '../terminal.ts'

export function dashboard(program: Command, terminal: Terminal): void {
  withClusterFlags(program.command('dashboard'))
    .description('serve a live, read-only page of the fleet on this machine')
    .option('-n, --namespace <namespace>', 'default: all')
    .option('--listen <host:port>', 'loopback only (default: 127.0.0.1:8090)', parseAddress)
    .option('--interval <duration>', 'between readings of a cluster (default: 2s)', parseSeconds)
    .option('--timeout <duration>', 'for each cluster (default: 30s)', parseSeconds)
    .option('--json', 'print the address as one JSON line')
    .addHelpText(
      'after',
      examples('pawl dashboard --config fleet.yaml', 'pawl dashboard --listen 127.0.0.1:0'),
    )
    .action(async (flags) => (await import('../dashboard.ts')).runDashboard(flags, terminal))
}
