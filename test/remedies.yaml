# Each command in lib's texts, once for each time that it stands there. remedies.test.ts reads this.

# By test file, and then by some words of the title of the test that runs it.
run:
  operations/remedies.faults:
    connect's next step:
      - cli/config/connect.ts pawl doctor
      - cli/retry.ts pawl invoke
      - cli/retry.ts pawl status
      - cli/status/run.ts pawl status
      - operations/status/advice.ts pawl doctor
      - runtime/config/selection.ts pawl config show
    a mode that was edited after connect:
      - engine/failure.ts pawl manifests
      - operations/fleet/trouble.ts connectCommand
      - runtime/config/advice.ts pawl config connect
    doctor's advice on a forwarder:
      - operations/doctor/cluster-checks.ts kubectl describe
      - operations/doctor/cluster-checks.ts kubectl logs
      - operations/doctor/finding.ts pawl doctor
    a kubeconfig that was not renewed:
      - runtime/config/cluster.ts pawl config check
      - runtime/config/deployable.ts connectCommand
      - runtime/config/renewal.ts connectCommand
    a paused object:
      - engine/step/lifecycle.ts pawl release
      - engine/step/run-step.ts pawl resume
    each command of a CloudWatch alarm:
      - runtime/config/ssm/directory.ts pawl config push
      - runtime/metrics/alarm-advice.ts pawl config connect
      - runtime/metrics/alarm-advice.ts pawl config push
      - runtime/metrics/alarm-advice.ts pawl dlq list
      - runtime/metrics/alarm-advice.ts pawl doctor
      - runtime/metrics/alarm-advice.ts pawl status
    a token that is too short:
      - runtime/config/fleet-file.ts openssl rand
      - runtime/config/fleet-file.ts openssl x509
    an app whose namespace was never made:
      - engine/record-store.ts pawl manifests
      - operations/doctor/operator-check.ts pawl doctor
  operations/remedies-joining.faults:
    without the records' CRD: [clients/kube/errors.ts pawl manifests]
    an empty fleet: [operations/dashboard/page/app.tsx pawl config connect]
    the push after connect:
      - cli/config/connect.ts pushCommand
      - cli/config/disconnect.ts pushCommand
      - runtime/config/advice.ts pawl config push
      - runtime/config/ssm/directory.ts pawl config push
    in-cluster, in a file:
      - runtime/config/deployable.ts connectCommand
      - runtime/config/fleet-file.ts connectCommand
    a former step's finalizer: [operations/connect/finalizers.ts kubectl edit]
    the standalone forwarder: [clients/kube/plugins.ts pawl forward]
  operations/disconnect.cluster:
    until it is labelled as the message says: [operations/connect/ownership.ts kubectl label]
    disconnect names each finalizer: [operations/connect/finalizers.ts pawl release]
  operations/dlq:
    the commands in its messages: [cli/dlq/run.ts pawl dlq drop, cli/dlq/run.ts pawl dlq list]
  operations/fleet-life.faults:
    the commands of docs/leaving.md: [steps/roll-cpms/ownership.ts kubectl patch]
  operations/release-image.cluster:
    the step says what can: [steps/import-image/step.ts pawl release]
  serve/watch.faults:
    says what right it lacks: [runtime/serve/watch.ts connectCommand]
  steps/remedies.faults:
    an Inactive set: [steps/roll-cpms/stops.ts pawl roll-preview]
    a set that never settles: [steps/clear-cpms-az/step.ts pawl roll-preview]
    without the right to create a Machine: [steps/shared/apply-roles.ts pawl manifests]
  steps/ensure-server/access.cluster:
    gives advice that can be followed: [steps/shared/capo/identity.ts pawl release]
  steps/roll-cpms/cases.cluster:
    sets the condition Error: [steps/roll-cpms/status.ts pawl status]
    the command in the message takes the finalizer off: [steps/roll-cpms/step.ts pawl release]
  end-to-end/demo.faults:
    the kubectl edit that it suggests: [cli/demo/run.ts kubectl get, cli/demo/run.ts kubectl patch]
  steps/ensure-server/lab.cloud:
    the advice on a slow build: [steps/ensure-server/waits.ts openstack server]
  package/init.package:
    a new project:
      - cli/commands/init.ts npm install
      - cli/commands/init.ts npm start
      - cli/commands/init.ts npm test
    the project that a deploy asks for: [cli/deploy.ts pawl init]
    the declarations that a checkout lacks: [operations/init/tarball.ts npm run prepare]
  package/sst.package:
    the SST that it said to install: [cli/deploy.ts npm install]

# These speak of a program or a command, and give nothing to run as the cure for a fault.
named:
  - cli/commands/config.ts pawl serve
  - cli/commands/manifests.ts pawl serve
  - cli/config/connect.ts pawl serve
  - cli/dlq/queues.ts pawl serve
  - clients/kube/plugins.ts kubectl first
  - clients/kube/plugins.ts kubectl works
  - operations/dashboard/login.ts pawl dashboard
  - operations/dashboard/page/connection.tsx pawl dashboard
  - operations/dashboard/page/index.html pawl status
  - operations/doctor/cluster-checks.ts pawl serve
  - operations/init/project.ts pawl deploy
  - operations/init/project.ts pawl sst
  - operations/status/last-seen.ts pawl serve
  - runtime/config/deploy-schema.ts npm run deploy
  - runtime/config/deploy-schema.ts npm run deploy
  - runtime/forwarder/main.ts pawl manifests
  - steps/shared/capo/labels.ts openstack cluster
