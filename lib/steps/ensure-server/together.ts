/**
 * `Promise.all`, except that it lets every call end and then throws the first failure in the
 * list's order. So the message does not depend on which service was quickest.
 */
export async function together<T extends readonly unknown[] | []>(
  calls: T,
): Promise<{ -readonly [Index in keyof T]: Awaited<T[Index]> }> {
  for (const result of await Promise.allSettled(calls)) {
    if (result.status === 'rejected') throw result.reason
  }
  return Promise.all(calls)
}
