import { jsonLinesOf, startPawl } from '../support/cli.ts'
import { until } from '../support/cluster.ts'

/** The built `pawl serve`, once it listens. */
export async function replica(config: string, ...flags: string[]) {
  const pawl = startPawl(['serve', '--config', config, '--listen', '127.0.0.1:0', ...flags])
  const logs = () => jsonLinesOf(pawl.output.stderr.replace(/[^\n]*$/, ''))
  const logged = (msg: string) => logs().filter((line) => line.msg === msg)
  const { url } = await until(() => logged('listening')[0])
  async function post(token: string, target: object) {
    const kind = { apiVersion: 'machine.openshift.io/v1', kind: 'ControlPlaneMachineSet' }
    const { status } = await fetch(`${url}/clusters/demo/events`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify({ ...kind, ...target }),
    })
    return status
  }
  return { ...pawl, logs, logged, post }
}
