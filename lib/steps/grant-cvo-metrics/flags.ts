/** Long flags by name, without the dashes. `undefined` means that the flag must be absent. */
export type Flags = Record<string, string | undefined>

/** These take no separate value, so the word after one is usually not its own. */
const SWITCHES = ['hypershift', 'use-dns-for-services']

interface Argument {
  words: string[]
  name?: string | undefined
  value?: string | undefined
}

/** The list with each flag there once, in its old place or else at the end. The rest is kept. */
export function withFlags(args: readonly string[], flags: Flags): string[] {
  const pending = new Map(Object.entries(flags))
  const spell = (name: string, value: string | undefined): string[] =>
    value === undefined ? [] : [`--${name}=${value}`]
  const edited = split(args, Object.keys(flags)).flatMap(({ words, name, value }) => {
    if (name === undefined) return words
    const wanted = pending.get(name)
    pending.delete(name)
    // Another spelling of the same value is not worth a rollout.
    return wanted !== undefined && wanted === value ? words : spell(name, wanted)
  })
  return [...edited, ...[...pending].flatMap(([name, value]) => spell(name, value))]
}

/** Joins each of the named flags with its value, whether written `--a=b` or `--a b`. */
function split(args: readonly string[], names: readonly string[]): Argument[] {
  const result: Argument[] = []
  const rest = [...args]
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [, name = '', inline] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? []
    if (!names.includes(name)) result.push({ words: [word] })
    else if (inline !== undefined) result.push({ words: [word], name, value: inline })
    else {
      const isSwitch = SWITCHES.includes(name)
      const own = (isSwitch ? /^(true|false)$/ : /^(?!-)/).test(rest[0] ?? '-')
      const separate = rest.splice(0, own ? 1 : 0)
      const value = separate[0] ?? (isSwitch ? 'true' : undefined)
      result.push({ words: [word, ...separate], name, value })
    }
  }
  return result
}
