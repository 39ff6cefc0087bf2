import { once } from 'node:events'
import { Readable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { Worker } from 'node:worker_threads'
import { describe, expect, it, onTestFinished } from 'vitest'
import { createHttp } from '../../lib/base/http/client.ts'
import { checkUrl, guardedLookup } from '../../lib/base/http/destinations.ts'
import {
  DestinationRefused,
  HttpError,
  mayHaveLanded,
  NetworkError,
  TooLarge,
} from '../../lib/base/http/errors.ts'
import { privatePki } from './pki.ts'
import { failure, hello, resolvingTo, serving } from './servers.ts'

const redirectTo = (location) => (_request, response) => response.writeHead(302, { location }).end()

describe('requests', () => {
  it('share a socket', async () => {
    const { url, seen } = await serving(hello)
    for (let count = 0; count < 3; count++)
      expect(await (await createHttp()({ url })).text()).toBe('hello')
    expect(new Set(seen.map(({ socket }) => socket)).size).toBe(1)
  })

  it('share one over TLS too, when a busy process has the reply before it hears of its write', async () => {
    const { root, server: workerData } = privatePki()
    const tellPort = `
      const { parentPort, workerData } = require('node:worker_threads')
      const server = require('node:https')
        .createServer(workerData, ({ socket }, response) => response.end(String(socket.remotePort)))
        .listen(0, '127.0.0.1', () => parentPort.postMessage(server.address().port))`
    const thread = new Worker(tellPort, { eval: true, workerData })
    onTestFinished(() => thread.terminate())
    const url = `https://127.0.0.1:${await once(thread, 'message')}`
    const ask = async () =>
      (await createHttp()({ method: 'POST', url, body: '{}', tls: { ca: root } })).text()
    const first = await ask()
    await nextTurn()
    const second = ask()
    await new Promise((sent) => process.nextTick(sent))
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100)
    expect([await second, await ask()]).toEqual([first, first])
  })

  it('keep their socket if the signal aborts just after the whole reply', async () => {
    // So large that the reply is there before the last of it is written, as under load any can be.
    const body = Buffer.alloc(32 * 1024 * 1024)
    let read: Promise<Buffer>
    const { url } = await serving((request, response) => {
      read = buffer(request)
      response.writeHead(200, { 'content-length': 5 }).write('hello')
    })
    const controller = new AbortController()
    const response = await createHttp(controller)({ method: 'PUT', url, body })
    expect(await response.text()).toBe('hello')
    controller.abort()
    expect((await read).length).toBe(body.length)
  })

  it('are not sent once the signal has aborted', async () => {
    const { url, seen } = await serving(hello)
    await (await createHttp()({ url })).text()
    const error = await failure(
      createHttp({ signal: AbortSignal.abort() })({ method: 'POST', url }),
    )
    expect(error.message).toMatch(/the time limit passed/)
    await (await createHttp()({ url })).text()
    expect(seen.map(({ method }) => method)).toEqual(['GET', 'GET'])
  })

  it('are sent again on a kept socket that died, but only if they read', async () => {
    const { url, seen } = await serving((request, response) =>
      seen.filter(({ socket }) => socket === request.socket).length > 1
        ? request.destroy()
        : response.end('hello'),
    )
    const http = createHttp()
    await (await http({ url })).text()
    expect(await (await http({ url })).text()).toBe('hello')
    const error = await failure(http({ url, method: 'POST', body: '' }))
    expect([mayHaveLanded(error), seen.filter(({ method }) => method === 'POST').length]).toEqual([
      true,
      1,
    ])
  })

  it('end when the server goes silent or the run does, and name only the host', async () => {
    const { url } = await serving(() => {})
    const silent = await failure(createHttp()({ url: `${url}/?token=hunter2`, silenceMs: 50 }))
    expect(silent).toBeInstanceOf(NetworkError)
    expect(silent.message).toMatch(/^GET to 127\.0\.0\.1:\d+ failed: no answer/)
    expect(
      (await failure(createHttp({ signal: AbortSignal.timeout(50) })({ url }))).message,
    ).toContain('time limit')
  })

  it('are known not to have landed when nothing listens', async () => {
    const { url, close } = await serving(hello)
    await close()
    expect(mayHaveLanded(await failure(createHttp()({ url, method: 'POST', body: '' })))).toBe(
      false,
    )
  })

  it('fail with the error of their own stream, and the server sees no end', async () => {
    const { url, seen } = await serving((request) => request.resume())
    const body = Readable.from(
      (async function* () {
        yield 'some'
        await expect.poll(() => seen.length, { timeout: 30_000 }).toBe(1)
        throw new RangeError('wrong hash')
      })(),
    )
    expect(await failure(createHttp()({ url, method: 'PUT', body }))).toBeInstanceOf(RangeError)
    expect(seen[0].complete).toBe(false)
  })
})

describe('replies', () => {
  it('have a size limit', async () => {
    const { url } = await serving(hello)
    expect(await failure((await createHttp()({ url })).text(4))).toBeInstanceOf(TooLarge)
  })

  it('are never taken as whole when they break off', async () => {
    const { url } = await serving((_request, response) =>
      response.writeHead(200, { 'content-length': 10 }).write('half', () => response.destroy()),
    )
    expect(await failure(createHttp()({ url }).then((response) => response.text()))).toBeInstanceOf(
      NetworkError,
    )
  })

  it('give Retry-After as seconds or as a date', () => {
    const after = (headers) => new HttpError('', { status: 429, headers }).retryAfterSeconds
    expect(after({ 'retry-after': '7' })).toBe(7)
    expect(
      after({
        'retry-after': 'Fri, 25 Dec 2026 10:01:00 GMT',
        date: 'Fri, 25 Dec 2026 10:00:00 GMT',
      }),
    ).toBe(60)
    expect(after({ 'retry-after': 'soon' })).toBeUndefined()
  })
})

describe('redirects', () => {
  it('carry no credential to another origin', async () => {
    const storage = await serving(hello)
    const { url } = await serving(redirectTo(storage.url))
    const headers = {
      authorization: 'Bearer secret',
      'x-auth-token': 'secret',
      accept: 'text/plain',
    }
    expect(await (await createHttp()({ url, headers, followRedirects: true })).text()).toBe('hello')
    expect(JSON.stringify(storage.seen[0].headers)).not.toContain('secret')
    expect(storage.seen[0].headers.accept).toBe('text/plain')
  })

  it.each([
    ['/', NetworkError],
    ['file:///etc/passwd', DestinationRefused],
  ])('to %s come to an end', async (location, Expected) => {
    const { url } = await serving(redirectTo(location))
    expect(await failure(createHttp()({ url, followRedirects: true }))).toBeInstanceOf(Expected)
  })
})

describe('the destination guard', () => {
  const deployed = { allowLoopback: false }

  // These call the checks alone, so that no address is dialled even if a check is broken.
  it.each([
    '127.0.0.1',
    '127.9.9.9',
    'localhost',
    'runtime.localhost.',
    '0.0.0.0',
    '2130706433',
    '0x7f.1',
    '[::1]',
    '[::]',
    '[::ffff:127.0.0.1]',
    '169.254.0.7',
    '[fe80::7]',
    '[::ffff:169.254.0.7]',
  ])('refuses %s in a deployed function', (host) =>
    expect(() => checkUrl(new URL(`http://${host}/`), deployed)).toThrow(DestinationRefused),
  )

  it('lets private addresses pass, and link-local ones not even locally', () => {
    expect(() => checkUrl(new URL('https://10.0.0.7'), deployed)).not.toThrow()
    expect(() => checkUrl(new URL('http://169.254.0.7'), { allowLoopback: true })).toThrow(
      DestinationRefused,
    )
  })

  it('refuses a name if any of its addresses is refused', async () => {
    const lookup = guardedLookup({ ...deployed, resolve: resolvingTo('192.0.2.1', '169.254.0.7') })
    expect(await failure(lookup('mirror.example'))).toBeInstanceOf(DestinationRefused)
  })

  it('checks the resolved address, even when an allowed request has left a socket open', async () => {
    const { port, seen } = await serving(hello)
    const [url, resolve] = [`http://mirror.example:${port}`, resolvingTo('127.0.0.1')]
    await (await createHttp({ destinations: { allowLoopback: true, resolve } })({ url })).text()
    expect(
      await failure(createHttp({ destinations: { ...deployed, resolve } })({ url })),
    ).toBeInstanceOf(DestinationRefused)
    expect(seen).toHaveLength(1)
  })

  it('lets an allow-list decide alone, on each redirect', async () => {
    const inner = await serving(hello)
    const http = createHttp({
      destinations: { ...deployed, allowedHosts: ['*.example'], resolve: resolvingTo('127.0.0.1') },
    })
    const via = async (location) =>
      http({
        url: `http://mirror.example:${(await serving(redirectTo(location))).port}`,
        followRedirects: true,
      })
    expect(await failure(via(inner.url))).toBeInstanceOf(DestinationRefused)
    expect(await failure(via(`http://notexample:${inner.port}`))).toBeInstanceOf(DestinationRefused)
    expect(inner.seen).toEqual([])
    expect(await (await via(`http://cdn.example:${inner.port}`)).text()).toBe('hello')
  })
})
