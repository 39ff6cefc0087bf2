import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { beforeAll, describe, expect, inject, it, onTestFinished } from 'vitest'
import { packagePath } from '../../lib/base/package-root.ts'
import { adviceIn } from '../support/advice.ts'
import { BUCKET, GREETER } from './examples.ts'
import { copyCheckout, project, sh, start } from './user.ts'

const installed = inject('installed')

describe('a new project', () => {
  // Not under the folder that has pawl installed, so it has only what it installs itself.
  const folder = join(dirname(installed), 'my steps')
  let advised: string[]
  beforeAll(async () => {
    const made = await project(installed, {}).sh(`pawl init '${folder}'`)
    advised = /run: (.*)/.exec(made)[1].split(' && ')
    await sh(folder, `${advised[0]} --engine-strict`)
  })
  const config = join(folder, 'pawl.config.ts')
  function edit(from, to) {
    expect(BUCKET).toContain(from)
    writeFileSync(config, BUCKET.replace(from, to))
    onTestFinished(() => writeFileSync(config, BUCKET))
  }

  it('has the very package that made it', async () => {
    await sh(folder, `diff -r -x node_modules node_modules/pawl '${installed}/node_modules/pawl'`)
  })

  it('passes its tests', async () => {
    expect(await sh(folder, advised[1])).toMatch(/pass 4\n.*fail 0\n/)
  })

  it('converges with npm start', async () => {
    expect(await sh(folder, advised[2])).toMatch(/Progressing[\s\S]*Available/)
  })

  it('finds a duplicate once its create is marked idempotent', async () => {
    edit('{ region: spec.region })', '{ region: spec.region }, { idempotent: true })')
    const { status, stdout } = await start(folder, 'npm test').ended
    expect(stdout).toMatch(/late arrival of #\d+, write: post .*\/buckets[\s\S]*\+ +'eu'/)
    expect(stdout).toMatch(/pass 3\n.*fail 1\n/)
    expect(status).toBe(1)
  })

  it.each([
    ['a misspelt spec member', "spec.region === 'moon'", "spec.regoin === 'moon'", /'regoin'/],
    ['an unknown status member', '{ id: bucket.id }', '{ uid: bucket.id }', /'uid'/],
    ['a status member of the wrong type', '{ id: bucket.id }', '{ id: bucket.ready }', /'string/],
    ['a missing outcome', "return available('Exists'", "available('Exists'", /Outcome/],
  ])('has tsc catch %s', async (_what, from, to, complaint) => {
    edit(from, to)
    const { status, stdout } = await start(folder, 'npx tsc').ended
    expect(stdout.match(/^\S+\(\d+,\d+\): error/gm)).toEqual([
      expect.stringContaining('pawl.config'),
    ])
    expect(stdout).toMatch(complaint)
    expect(status).not.toBe(0)
  })

  it("passes tsc with pawl's declarations checked too, and with every entry", async () => {
    const mixed = `
      import { defineApp } from 'pawl'
      import { ensureServer } from 'pawl/steps'
      import { publishGreeting } from './publish-greeting.ts'
      export default defineApp({ name: 'mixed', steps: [ensureServer, publishGreeting] })`
    for (const [name, text] of Object.entries({ ...GREETER, 'pawl.config.ts': mixed })) {
      writeFileSync(join(folder, 'test', name), text)
    }
    await sh(folder, 'npx tsc --skipLibCheck false')
  })
})

describe('pawl init', () => {
  it('makes the project that a deploy asks for', async () => {
    const { folder, sh, run } = project(installed, {})
    const { stderr } = await run('pawl deploy --stage dev')
    await sh(adviceIn(stderr, 'pawl init'))
    expect(existsSync(join(folder, 'my-steps', 'sst.config.ts'))).toBe(true)
  })

  it('says how to make the declarations that a checkout lacks', async () => {
    const checkout = join(dirname(installed), 'a checkout')
    await copyCheckout(checkout)
    symlinkSync(packagePath('node_modules'), join(checkout, 'node_modules'))
    await sh(checkout, `cp -r '${installed}/node_modules/pawl/dist' . && rm -r dist/types`)
    const user = project(installed, {})
    const init = `node '${checkout}/dist/cli/pawl.mjs' init new`
    const { stderr } = await user.run(init)
    await sh(/` in (.*)\.$/m.exec(stderr)[1], adviceIn(stderr, 'npm run prepare'))
    await user.sh(init)
    expect(await user.sh('tar -tf new/vendor/*.tgz')).toContain('dist/types/index.d.ts')
  })

  it.each([
    ['a folder that is not empty', 'used', /used is not empty: it holds notes.txt/],
    ['a file', 'used/notes.txt', /is no folder/],
    ['a version of pawl', 'new --from 0.1.0', /pawl is in no registry/],
    ['the bare name', 'new --from npm:pawl@latest', /pawl is in no registry/],
    ['a tarball that is not there', 'new --from pawl.tgz', /no such tarball/],
  ])('refuses %s, and writes nothing', async (_what, args, complaint) => {
    const user = project(installed, { 'used/notes.txt': 'mine' })
    expect(await user.run(`pawl init ${args}`)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(complaint),
    })
    expect(readdirSync(user.folder, { recursive: true }).sort()).toEqual([
      'package.json',
      'used',
      'used/notes.txt',
    ])
  })

  it.each([
    ['../../pawl.tgz', `file:${dirname(installed)}/pawl.tgz`],
    ['git+https://git.example/pawl.git#v1', 'git+https://git.example/pawl.git#v1'],
  ])('depends on --from %s', async (from, pawl) => {
    const user = project(installed, { 'clone/.git/HEAD': '' })
    await user.sh(`pawl init clone --from '${from}'`)
    const { dependencies } = JSON.parse(readFileSync(`${user.folder}/clone/package.json`, 'utf8'))
    expect(dependencies).toEqual({ pawl })
    expect(existsSync(`${user.folder}/clone/vendor`)).toBe(false)
  })
})
