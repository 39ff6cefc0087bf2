sweepSeconds: 300
resyncSeconds: 3600
graceSeconds: 60
clusters:
  prod-a:
    kubeconfig: file:prod-a.kubeconfig
    context: admin
    tokens: [env:PROD_A_TOKEN, ssm:/team/prod-a/next-token]
    allowedHosts: ["*.cloud.example", mirror.example]
    steps:
      clear-cpms-az: {}
      ensure-server: { mode: sole, namespaces: [team-a], timeoutSeconds: 30 }
      grant-cvo-metrics: { mode: observe, params: { enabled: true, rhobs: false } }
      import-image: { paused: true }
