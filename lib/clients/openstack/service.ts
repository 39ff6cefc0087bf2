import type { OutgoingHttpHeaders } from 'node:http'
import type { Readable } from 'node:stream'
import { LRUCache } from 'lru-cache'
import type * as z from 'zod'
import type { ClientContext } from '../../base/http/client-context.ts'
import { GatewayError, gatewayAnswer, needsOwnWords } from '../../base/http/gateway.ts'
import type { HttpResponse } from '../../base/http/response.ts'
import { digest, tryJson } from '../../base/json.ts'
import type { Write, WriteOptions } from '../../base/write.ts'
import {
  type Endpoint,
  findEndpoint,
  missingEndpoint,
  SERVICES,
  type ServiceName,
} from './catalog.ts'
import type { Credentials } from './credentials.ts'
import { OpenStackError } from './errors.ts'
import type { Login } from './keystone.ts'
import { currentLogin, forgetLogin } from './logins.ts'
import type { Microversion } from './microversion.ts'
import { allPages } from './pagination.ts'
import { ReadQueue } from './read-queue.ts'
import { isSuccess, parseReply, readRefusal } from './replies.ts'
import { UnderWay } from './under-way.ts'
import { type Path, type Query, urlOf } from './urls.ts'

/** A create that is given up on may still land, so a write is waited for longer than a read. */
const WRITE_SILENCE_MS = 60_000
/** Glance is silent while it moves the last bytes to its store. */
const UPLOAD_SILENCE_MS = 300_000

const lookups = new UnderWay<unknown>()
/** By cluster, credentials and service, so that no cluster or project waits for another. */
const readQueues = new LRUCache<string, ReadQueue>({ max: 1000, memoMethod: () => new ReadQueue() })

export interface RequestOptions {
  query?: Query | undefined
  /** For Nova and Cinder. Without it they answer as 2.1 and 3.0. */
  microversion?: Microversion | undefined
  /** Lower-case names, such as `if-match`, or `content-type` for a Glance patch. */
  headers?: OutgoingHttpHeaders | undefined
  silenceMs?: number | undefined
}

export interface ListOptions extends RequestOptions {
  /**
   * Takes the answer to the same request that another reconcile has under way. That can be a moment old,
   * so it is for resolving names and for polling, and never for the read before a create or a delete.
   */
  mayShare?: boolean
}

/** What the gate is told. Unless `body` is given, it is shown the request's, scrubbed. */
export type Change<Reply = never> = Omit<Write, 'purpose'> & Pick<WriteOptions<Reply>, 'planned'>

export interface WriteRequest extends RequestOptions {
  method: 'POST' | 'PUT' | 'PATCH' | 'DELETE'
  path: Path
  /** Sent as JSON. */
  body?: object | undefined
}

export interface UploadRequest extends RequestOptions {
  path: Path
  /**
   * Opens the bytes: once the gate has agreed, and again if the token is refused. If the stream
   * fails, the request is cut before its body ends, and rejects with the stream's error.
   */
  open(): Readable | Promise<Readable>
}

interface Call extends RequestOptions {
  method: string
  /** Names the call in messages. */
  what: string
  url(endpoint: Endpoint): URL
  body?: string | UploadRequest['open'] | undefined
}

/**
 * One service of a cloud. Every method rejects with an `OpenStackError` for a status other than
 * 2xx, or a `GatewayError`; wrap a call in `unlessNotFound` where a 404 is an answer.
 */
export class Service {
  readonly #name: ServiceName
  readonly #credentials: Credentials
  readonly #context: ClientContext
  #id: string | undefined

  constructor(name: ServiceName, credentials: Credentials, context: ClientContext) {
    this.#name = name
    this.#credentials = credentials
    this.#context = context
  }

  async get<T>(path: Path, schema: z.ZodType<T>, options: RequestOptions = {}): Promise<T> {
    return parseReply(
      schema,
      await this.#read(path, options),
      this.#call('GET', path, options).what,
    )
  }

  /** The items under `key`, from every page. */
  list<T>(path: Path, key: string, item: z.ZodType<T>, options: ListOptions = {}): Promise<T[]> {
    const fetchPage = (paging: Query): Promise<unknown> => {
      const paged = { ...options, query: { ...options.query, ...paging } }
      const send = (): Promise<unknown> => this.#read(path, paged)
      if (!options.mayShare) return send()
      return lookups.joinOrStart(JSON.stringify([this.identity(), path, paged]), send)
    }
    return allPages({ key, item, what: this.#call('GET', path, options).what, fetchPage })
  }

  /** The document at the root of the API's version. */
  async versionDocument<T>(schema: z.ZodType<T>): Promise<T> {
    const what = 'GET of the version document'
    const url = ({ root }: Endpoint): URL => new URL(`${root}/`)
    return parseReply(schema, await this.#send({ method: 'GET', what, url }), what)
  }

  /** Makes a change through the gate. Give `schema` to have the reply. */
  write(change: Change, request: WriteRequest): Promise<void>
  write<T>(change: Change<T>, request: WriteRequest, schema: z.ZodType<T>): Promise<T>
  write<T>(change: Change<T>, request: WriteRequest, schema?: z.ZodType<T>): Promise<unknown> {
    const { method, path, body } = request
    const call: Call = {
      ...this.#call(method, path, request),
      what: `${change.verb} ${change.resource}`,
      headers: { ...(body && { 'content-type': 'application/json' }), ...request.headers },
      body: body && JSON.stringify(body),
      silenceMs: request.silenceMs ?? WRITE_SILENCE_MS,
    }
    return this.#change(
      { body: body && this.#context.redactor.scrubJson(body), ...change },
      call,
      schema,
    )
  }

  /** Streams bytes through the gate with a chunked PUT, holding none of them. */
  async upload(change: Change, request: UploadRequest): Promise<void> {
    await this.#change(change, {
      ...this.#call('PUT', request.path, request),
      what: `${change.verb} ${change.resource}`,
      headers: { 'content-type': 'application/octet-stream', ...request.headers },
      body: () => request.open(),
      silenceMs: request.silenceMs ?? UPLOAD_SILENCE_MS,
    })
  }

  /** Equal for the reconciles that may share answers: one cluster's, with the same credentials. */
  identity(): string {
    this.#id ??= digest([this.#context.cluster, this.#credentials, this.#name], 64)
    return this.#id
  }

  #read(path: Path, options: RequestOptions): Promise<unknown> {
    const call = this.#call('GET', path, options)
    return readQueues.memo(this.identity()).read({
      key: JSON.stringify([path, options]),
      what: `${call.what} to ${SERVICES[this.#name].title}`,
      send: () => this.#send(call),
    })
  }

  #call(
    method: string,
    path: Path,
    { query, microversion, headers, silenceMs }: RequestOptions,
  ): Call {
    const what = `${method} /${path.join('/')}`.slice(0, 200)
    const url = ({ base }: Endpoint): URL => urlOf(base, path, query)
    return { method, what, url, microversion, headers, silenceMs }
  }

  async #change<T>(change: Change<T>, call: Call, schema?: z.ZodType<T>): Promise<T | undefined> {
    // Whatever can fail before sending does so outside the gate, which would count it as a write.
    call.url(this.#endpoint(await currentLogin(this.#credentials, this.#context)))
    const perform = async (): Promise<T | undefined> => {
      const reply = await this.#send(call)
      return schema && parseReply(schema, reply, call.what)
    }
    return this.#context.write(call.what, perform, change)
  }

  /** A 401 comes before the service acts, so even a create is safe to send again after one. */
  async #send(call: Call, mayLogInAgain = true): Promise<unknown> {
    const login = await currentLogin(this.#credentials, this.#context)
    const url = call.url(this.#endpoint(login))
    const body = typeof call.body === 'function' ? await call.body() : call.body
    try {
      const response = await this.#context.request({
        method: call.method,
        url,
        headers: this.#headers(call, login),
        body,
        tls: this.#credentials.tls,
        silenceMs: call.silenceMs,
      })
      if (isSuccess(response)) return tryJson(await response.text())
      if (response.status !== 401 || !mayLogInAgain) throw await this.#failure(call, response)
      response.discard()
    } finally {
      // A refusal can come while the source still flows.
      if (typeof body === 'object') body.destroy()
    }
    forgetLogin(this.#credentials, this.#context, login)
    return this.#send(call, false)
  }

  #endpoint(login: Login): Endpoint {
    const endpoint = findEndpoint(this.#name, login, this.#credentials)
    if (endpoint) return endpoint
    // The next reconcile gets a new catalogue, which may have been put right.
    forgetLogin(this.#credentials, this.#context, login)
    throw missingEndpoint(this.#name, login.catalog, this.#credentials)
  }

  #headers({ microversion, headers }: Call, { token }: Login): OutgoingHttpHeaders {
    return {
      accept: 'application/json',
      ...(microversion && { 'openstack-api-version': `${this.#name} ${microversion}` }),
      ...headers,
      'x-auth-token': token,
    }
  }

  async #failure({ what }: Call, response: HttpResponse): Promise<Error> {
    const { title } = SERVICES[this.#name]
    const refusal = await readRefusal(response, this.#name, this.#context.redactor)
    const { status, detail, isOwn } = refusal
    if (!isOwn && needsOwnWords(status)) return new GatewayError(title, what, response, detail)
    const answer = isOwn
      ? `${title} answered ${status} to ${what}`
      : gatewayAnswer(title, what, response)
    return new OpenStackError(`${answer}: ${detail}`, refusal)
  }
}
