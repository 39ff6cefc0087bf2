import { Command } from 'commander'
import packageJson from '../../package.json' with { type: 'json' }
import { examples } from './arguments.ts'
import * as commands from './commands/index.ts'
import type { Terminal } from './terminal.ts'

/** Each command's file declares its flags, and loads the code behind it only when it runs. */
export function createProgram(terminal: Terminal): Command {
  const program = new Command('pawl')
    .description(`${packageJson.description}.`)
    .version(packageJson.version)
    .exitOverride()
    .showHelpAfterError('Add --help for usage and an example.')
    .addHelpText('after', examples('pawl demo --once'))
  for (const register of Object.values(commands)) register(program, terminal)
  return program
}
