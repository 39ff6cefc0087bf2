import { expect, test } from 'vitest'
import { diffOf } from '../../lib/cli/invoke/preview.ts'

const deployment = (env: object[]) => ({ spec: { containers: [{ name: 'c', env }] } })

test.each([
  ['a new object', { size: 2, tags: ['a'] }, undefined, ['+ size: 2', '+ tags:', '+   - a']],
  [
    'a merge patch',
    { metadata: { resourceVersion: '9', labels: { a: null, b: '2', c: '3' } } },
    { metadata: { resourceVersion: '8', labels: { a: '1', c: '3', d: '4' } } },
    ['- metadata.labels.a: "1"', '+ metadata.labels.b: "2"'],
  ],
  [
    'a list of named things',
    deployment([{ name: 'URL', value: 'new' }]),
    deployment([{ name: 'OTHER' }, { name: 'URL', value: 'old' }]),
    ['- spec.containers.c.env.URL.value: old', '+ spec.containers.c.env.URL.value: new'],
  ],
  [
    'a JSON patch',
    [
      { op: 'test', path: '/keep', value: 1 },
      { op: 'remove', path: '/a~1b' },
      { op: 'add', path: '/args/0', value: 'y' },
      { op: 'add', path: '/map', value: { x: 1 } },
    ],
    { keep: 1, 'a/b': 'z', args: ['x'], map: { x: 1, lost: 2 } },
    ['- a/b: z', '+ args.0: y', '- map.lost: 2'],
  ],
])('%s', (_name, body, current, lines) => {
  expect(diffOf({ resource: 'Thing a/b', body }, current)).toEqual(lines)
})

const applied = { annotations: { 'kubectl.kubernetes.io/last-applied-configuration': 'MARK' } }

test.each([
  [{ metadata: applied, data: { key: 'MARK' }, stringData: { other: 'MARK' } }, undefined],
  [{ data: { key: 'MARK1' } }, { data: { key: 'MARK2' } }],
  [[{ op: 'add', path: '/data/key', value: 'MARK1' }], { data: { key: 'MARK2' } }],
  [[{ op: 'remove', path: '/data' }], { data: { key: 'MARK' } }],
])("a Secret's keys show and its values do not: %j", (body, current) => {
  const text = diffOf({ resource: 'Secret a/b', body }, current).join('\n')
  expect(text).toContain('key: (hidden)')
  expect(text).not.toContain('MARK')
})

test('a URL that is replaced does not show its password', () => {
  const current = { env: [{ name: 'HTTPS_PROXY', value: 'http://squid:M@RK@old.example:3128' }] }
  const body = { env: [{ name: 'HTTPS_PROXY', value: 'http://new.example:3128' }] }
  expect(diffOf({ resource: 'Deployment a/b', body }, current)).toEqual([
    '- env.HTTPS_PROXY.value: http://(hidden)@old.example:3128',
    '+ env.HTTPS_PROXY.value: http://new.example:3128',
  ])
})
