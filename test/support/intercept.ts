/** An intercept that lets `rival` run just before the first write that matches, as a race would. */
export function justBefore(what: RegExp, rival: () => Promise<unknown>) {
  let ran: Promise<unknown> | undefined
  const intercept = async (effect, perform) => {
    if (!ran && what.test(effect.what)) {
      ran = rival()
      await ran
    }
    return perform()
  }
  const result = () => ran ?? Promise.reject(new Error(`No write matched ${what}.`))
  return Object.assign(intercept, { result })
}
