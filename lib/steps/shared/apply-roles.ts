/** The remedy for a missing right. Without a fleet and a cluster, the command prints no role. */
export function applyRoles(cluster: string): string {
  return `Apply the output of \`pawl manifests --config fleet.yaml --cluster ${cluster}\`.`
}
