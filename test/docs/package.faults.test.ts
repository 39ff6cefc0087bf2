import { execFile } from 'node:child_process'
import { cpSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { promisify } from 'node:util'
import { expect, it } from 'vitest'
import { packagePath } from '../../lib/local/package-root.ts'
import { tempFiles } from '../support/files.ts'

// The outer npm's variables would point the inner one at this checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|config_local)|^INIT_CWD$/.test(name),
  ),
)
const run = async (cwd, program, ...args) =>
  (await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26 })).stdout

/** The working tree as a repository of its own, so that packing disturbs no other test's `dist`. */
async function checkout(folder) {
  const files = await run(
    packagePath(),
    'git',
    'ls-files',
    '--cached',
    '--others',
    '--exclude-standard',
  )
  for (const file of files.trim().split('\n')) cpSync(packagePath(file), `${folder}/${file}`)
  await run(folder, 'git', 'init', '--quiet')
  await run(folder, 'git', 'add', '.')
  await run(
    folder,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--quiet',
    '-m',
    'Test',
  )
}

async function expectWorkingInstall(folder, from) {
  await run(folder, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', from)
  const shipped = readdirSync(`${folder}/node_modules/pawl`, { recursive: true }).filter(
    (file) => !file.startsWith('node_modules'),
  )
  expect(shipped).toContain('events/ensure-server.json')
  expect(shipped.filter((file) => /^test\b|\.test\.|left-by-a-deploy/.test(file))).toEqual([])
  expect(await run(folder, 'node_modules/.bin/pawl', 'demo', '--once')).toContain('What changed')
}

it('the tarball installs a pawl whose demo passes, and holds nothing that a deploy left', async () => {
  const path = tempFiles({ 'user/package.json': '{}' })
  await checkout(path('source'))
  symlinkSync(packagePath('node_modules'), path('source/node_modules'))
  mkdirSync(path('source/dist/functions/webhook'), { recursive: true })
  writeFileSync(path('source/dist/functions/webhook/left-by-a-deploy.mjs'), '')
  const tarball = (await run(path('source'), 'npm', 'pack', '--silent')).trim().split('\n').at(-1)
  await expectWorkingInstall(path('user'), path(`source/${tarball}`))
})

it('so does a git URL', async () => {
  const path = tempFiles({ 'user/package.json': '{}' })
  await checkout(path('source'))
  await expectWorkingInstall(path('user'), `git+file://${path('source')}`)
})
