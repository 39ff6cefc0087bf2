import type { Command } from 'commander'
import { examples, parseSeconds } from '../arguments.ts'
import type { Terminal } from '../terminal.ts'

export function demo(program: Command, terminal: Terminal): void {
  program
    .command('demo')
    .description('run the whole fleet on this machine, with nothing to set up')
    .option('--once', 'exit when every step is Available; with status 1 if any does not get there')
    .option('--timeout <duration>', 'how long the steps may take (default: 2m)', parseSeconds)
    .addHelpText('after', examples('pawl demo --once'))
    .action(async (flags) => (await import('../demo/run.ts')).runDemo(flags, terminal))
}
