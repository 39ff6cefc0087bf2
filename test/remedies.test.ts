import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { createProgram } from '../lib/cli/program.ts'

const read = (path) => readFileSync(path, 'utf8')
const { run, named } = parse(read('test/remedies.yaml'))
const tests = Object.entries(run).flatMap(([file, titles]) =>
  Object.entries(titles).map(([title, commands]) => ({ file, title, commands })),
)

const own = createProgram({}).commands.map(
  (command) => `${command.name()}${command.commands.length > 0 ? '(?: \\w+)?' : ''}`,
)
const COMMAND = new RegExp(
  [
    `\\bpawl (?:${own.join('|')})\\b`,
    '\\b(?:aws|helm|kubectl|npm(?: run)?|npx|oc|openssl|openstack) [a-z][\\w-]*',
    '(?<!function )\\b(?:connect|push)Command(?=\\()',
  ].join('|'),
  'g',
)
const COMMENT_EXAMPLE_OR_NAMESPACE = /^\s*(\/\/|\/?\*).*$|examples\([^)]*\)|(?<=kubectl) -n \S+/gm

test("each command in lib's texts is listed with the test that runs it", () => {
  const found = readdirSync('lib', { recursive: true })
    .filter((file) => /\.(tsx?|html)$/.test(file))
    .flatMap((file) => {
      const code = read(`lib/${file}`).replace(COMMENT_EXAMPLE_OR_NAMESPACE, '')
      return (code.match(COMMAND) ?? []).map((command) => `${file} ${command}`)
    })
  const listed = [...tests.flatMap(({ commands }) => commands), ...named]
  expect(found.sort(), 'test/remedies.yaml').toEqual(listed.sort())
})

test('each test in that list exists', () => {
  expect(tests.filter(({ file, title }) => !read(`test/${file}.test.ts`).includes(title))).toEqual(
    [],
  )
})
