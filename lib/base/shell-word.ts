/** The text as one word of a command that a person is to paste. */
export function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`
}

/** Each flag that has a value, as `--name value`. */
export function shellFlags(flags: Readonly<Record<string, string | undefined>>): string[] {
  return Object.entries(flags).flatMap(([name, value]) =>
    value ? `--${name} ${shellWord(value)}` : [],
  )
}
