import { stripVTControlCharacters } from 'node:util'

/** Left-aligned columns, as kubectl prints them. Cells may be coloured. */
export function table(rows: readonly (readonly string[])[], indent = ''): string {
  const width = (cell = ''): number => stripVTControlCharacters(cell).length
  const widths = rows.reduce<number[]>(
    (all, row) => row.map((cell, n) => Math.max(width(cell), all[n] ?? 0)),
    [],
  )
  const line = (row: readonly string[]): string =>
    row
      .map((cell, n) => cell + ' '.repeat((widths[n] ?? 0) - width(cell)))
      .join('  ')
      .trimEnd()
  return rows.map((row) => indent + line(row)).join('\n')
}
