import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'

/** A folder with these files in it, for the length of one test. Returns a path maker. */
export function tempFiles(files: Record<string, string | Buffer> = {}): (name: string) => string {
  const folder = mkdtempSync(join(tmpdir(), 'pawl-test-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), content)
  }
  return (name) => join(folder, name)
}

const foldersOfFile: string[] = []

/** An empty folder, for the length of one test file. */
export function folderForFile(): string {
  const folder = mkdtempSync(join(tmpdir(), 'pawl-test-'))
  foldersOfFile.push(folder)
  return folder
}

export function removeFoldersOfFile(): void {
  for (const folder of foldersOfFile.splice(0)) rmSync(folder, { recursive: true, force: true })
}

/** The ways in which editors and shells save the same text. */
export const SAVED_AS: Record<string, (text: string) => string | Buffer> = {
  'plain UTF-8': (text) => text,
  'a byte-order mark': (text) => `\ufeff${text}`,
  CRLF: (text) => `${text}\n`.replaceAll('\n', '\r\n'),
  'UTF-16, as PowerShell redirects': (text) =>
    Buffer.from(`\ufeff${text}\n`.replaceAll('\n', '\r\n'), 'utf16le'),
  'big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'trailing newlines': (text) => `${text}\n\n`,
}
