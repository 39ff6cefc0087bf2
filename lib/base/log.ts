import type { Redactor } from './redactor.ts'

export type LogFields = Record<string, unknown>
export type LogLevel = 'info' | 'warn' | 'error'
export type LogEntry = LogFields & { time: string; level: LogLevel; msg: string }
export type LogSink = (entry: object) => void

export interface Logger {
  info(msg: string, fields?: LogFields): void
  warn(msg: string, fields?: LogFields): void
  error(msg: string, fields?: LogFields): void
  /** A logger that adds `fields` to each line, and hides what `redactor` knows. */
  with(fields: LogFields, redactor?: Redactor): Logger
}

/** One JSON object a line. */
export function jsonLines(stream: NodeJS.WritableStream): LogSink {
  return (entry) => stream.write(`${JSON.stringify(entry)}\n`)
}

export function createLogger(sink: LogSink, common: LogFields = {}): Logger {
  const at = (level: LogLevel) => (msg: string, fields?: LogFields) =>
    sink({ time: new Date().toISOString(), level, msg, ...common, ...fields })
  return {
    info: at('info'),
    warn: at('warn'),
    error: at('error'),
    with: (fields, redactor) =>
      createLogger(redactor ? (entry) => sink(redactor.scrubJson(entry)) : sink, {
        ...common,
        ...fields,
      }),
  }
}

const ignore = (): void => undefined

export const silentLogger: Logger = {
  info: ignore,
  warn: ignore,
  error: ignore,
  with: () => silentLogger,
}
