import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { scenesFor } from '../../lib/demo/cast.ts'
import { runPawl, startPawl } from '../support/cli.ts'
import { until } from '../support/cluster.ts'

const childrenOf = (pid) =>
  execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number))
    .filter(([, parent]) => parent === pid)
    .map(([child]) => child)
const descendantsOf = (pid) => childrenOf(pid).flatMap((child) => [child, ...descendantsOf(child)])

function isRunning(pid) {
  try {
    // A zombie has ended; only its parent has yet to hear of it.
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).startsWith(
      'Z',
    )
  } catch {
    return false
  }
}

it('shows every step Available, repairs the kubectl edit that it suggests, and leaves nothing on Ctrl-C', async () => {
  const { child, output, ended } = startPawl(['demo'])
  await until(() => output.stdout.includes('Ctrl-C') || child.exitCode !== null, 170)
  for (const { step } of scenesFor())
    expect(output.stdout, output.stderr).toMatch(new RegExp(`^${step}  .* Available .* \\d+$`, 'm'))
  expect(output.stdout).toContain('template zone az2 → none')
  expect(output.stdout).toMatch(/joined the API's load balancer at [\d.]+:6443/)
  expect(output.stdout).toMatch(/Simulated: .*OpenStack/)

  const suggested = output.stdout
    .split('\n')
    .filter((line) => /^ {2}(export|alias|kubectl|node) /.test(line))
    // A preview that would replace a Machine exits with 1.
    .map((line) => (line.includes(' roll-preview ') ? `${line} || echo "status $?"` : line))
  const kubeconfig = /KUBECONFIG=(\S+)/.exec(output.stdout)[1]
  expect(readFileSync(kubeconfig, 'utf8')).toContain('https://127.0.0.1:')
  const shown = output.stdout.length
  const wait =
    'kubectl wait reconciliations -n pawl-system -l pawl.dev/step=clear-cpms-az --for=condition=Available --timeout=100s'
  const printed = execFileSync('sh', ['-ec', [...suggested, wait].join('\n')], { encoding: 'utf8' })
  expect(printed).toMatch(/NAME +STEP +TARGET +PHASE +REASON +AGE/)
  expect(printed).toMatch(/→ m1\.2xlarge\n[\s\S]*^status 1$/m)
  await until(() =>
    /clear-cpms-az .*Cleared[\s\S]*clear-cpms-az .*Available/.test(output.stdout.slice(shown)),
  )

  const started = descendantsOf(child.pid)
  expect(started.length).toBeGreaterThanOrEqual(2)
  child.kill('SIGINT')
  expect((await ended).status).toBe(0)
  expect([started.filter(isRunning), existsSync(kubeconfig)]).toEqual([[], false])
}, 300_000)

it('--once exits non-zero, and says what is missing, if a step does not get there', async () => {
  const { status, stderr } = await runPawl(['demo', '--once', '--timeout', '1ms'])
  expect(status).toBe(1)
  expect(stderr).toMatch(/Not Available:[\s\S]*ensure-server /)
})
