import { shellWord } from '../../base/shell-word.ts'

/**
 * The command that brings a cluster up to date, in backticks. It names the fleet's file, since
 * without that `connect` would start a new one, and take away the roles that this one needs.
 */
export function connectCommand(
  cluster: string,
  config: string | undefined,
  ...flags: string[]
): string {
  return `\`${['pawl config connect', cluster, '--kubeconfig ADMIN', ...flags, ...fileFlag(config)].join(' ')}\``
}

/** The command that tells a deployed fleet of a change to its file, in backticks. */
export function pushCommand(config: string): string {
  return `\`${['pawl config push --stage STAGE', ...fileFlag(config)].join(' ')}\``
}

function fileFlag(config: string | undefined): string[] {
  return config && config !== 'fleet.yaml' ? ['--config', shellWord(config)] : []
}
