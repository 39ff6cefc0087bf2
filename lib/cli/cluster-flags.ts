import { type Command, Option } from 'commander'

/** For a flag that takes `a,b` and may be repeated. */
export function collectList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((each) => each.trim())]
}

/** The flags with which a command finds a fleet, or one cluster. */
export function withClusterFlags(command: Command): Command {
  return command
    .addOption(new Option('--config <file>', 'a fleet.yaml').conflicts(['kubeconfig', 'context']))
    .option('--cluster <name>', 'only this cluster of the fleet', collectList)
    .option('--kubeconfig <file>', 'one cluster (default: KUBECONFIG, then ~/.kube/config)')
    .option('--context <name>', "default: the kubeconfig's current context")
}
