import { execFileSync } from 'node:child_process'
import { symlinkSync } from 'node:fs'
import { expect, inject, it, onTestFinished } from 'vitest'
import { packagePath } from '../../lib/base/package-root.ts'
import { synthesize } from '../infra/graph.ts'
import { BUCKET } from './examples.ts'
import { project } from './user.ts'

it("synthesizes the stack of a new project's sst.config.ts", async () => {
  const user = project(inject('installed'), {})
  await user.sh('pawl init acme && cd acme && pawl build')
  const folder = `${user.folder}/acme`
  symlinkSync(packagePath('.sst'), `${folder}/.sst`)
  const fleet = { deploy: { region: 'eu-west-1' }, clusters: {} }
  const graph = await synthesize('prod', fleet, { project: folder })
  onTestFinished(graph.close)

  const functions = graph.all('Function').map(({ name }) => name)
  expect(functions.sort()).toEqual([
    'acme-prod-ensure-bucket',
    'acme-prod-sweep',
    'acme-prod-webhook',
  ])
  const step = graph.lambda('ensure-bucket')
  expect(graph.allows(step.role, 'sqs:ReceiveMessage', graph.queue('ensure-bucket').arn)).toBe(true)
  const code = execFileSync('unzip', ['-p', graph.zipOf(step), 'index.mjs'])
  expect(String(code)).toContain('Choose a region on Earth.')
})

it('finds the SST that it said to install', async () => {
  const user = project(inject('installed'), {
    'pawl.config.ts': BUCKET,
    'sst.config.ts': '',
    'fleet.yaml': '{ deploy: { region: eu-west-1 }, clusters: {} }',
  })
  // SST's launcher then runs this in place of its binary, which needs AWS.
  const diff = 'SST_BIN_PATH=/bin/echo pawl sst diff --stage dev'
  await user.sh(/Run: (npm install .*)/.exec((await user.run(diff)).stderr)[1])
  expect(await user.sh(diff)).toContain('diff --stage dev')
})
