export const SET_NAME = 'cluster'
export const CONTROL_PLANE_MACHINES =
  'machine.openshift.io/cluster-api-machine-role in (master,control-plane)'
