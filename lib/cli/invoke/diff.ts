import * as z from 'zod'
import { isObject, type JsonObject, sameJson } from '../../base/json.ts'

/** One value that a write would change. `undefined` stands for its absence. */
export interface Change {
  path: string[]
  before: unknown
  after: unknown
}

const jsonPatch = z.array(
  z.object({ op: z.string(), path: z.string(), value: z.unknown().optional() }),
)

/** They say which object is meant, or which version of it. */
const ADDRESSING = /^(apiVersion|kind|metadata\/(name|namespace|uid|resourceVersion))$/

/** What a JSON patch, a merge patch or an apply would change in an object. */
export function changesIn(current: unknown, body: unknown): Change[] {
  const operations = jsonPatch.safeParse(body).data
  const changes = operations
    ? operations
        .filter(({ op }) => op !== 'test')
        .flatMap((each) => operationChanges(current, each))
    : compare([], current, body, true)
  return changes.filter(({ path }) => !ADDRESSING.test(path.join('/')))
}

function operationChanges(
  current: unknown,
  operation: z.infer<typeof jsonPatch>[number],
): Change[] {
  const path = operation.path
    .split('/')
    .slice(1)
    .map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~'))
  const at = (parts: string[]): unknown =>
    parts.reduce<unknown>(
      (node, part) => (typeof node === 'object' && node ? Reflect.get(node, part) : undefined),
      current,
    )
  const isInsertion = operation.op === 'add' && Array.isArray(at(path.slice(0, -1)))
  return compare(path, isInsertion ? undefined : at(path), operation.value, false)
}

/** In a merge, what is not mentioned stays and `null` removes. */
function compare(path: string[], before: unknown, after: unknown, isMerge: boolean): Change[] {
  const [left, right] = [byName(before) ?? before, byName(after) ?? after]
  if (isObject(left) && isObject(right)) {
    const keys = new Set([...(isMerge ? [] : Object.keys(left)), ...Object.keys(right)])
    return [...keys].flatMap((key) => compare([...path, key], left[key], right[key], isMerge))
  }
  const next = isMerge && after === null ? undefined : after
  return sameJson(before, next) ? [] : [{ path, before, after: next }]
}

/** Containers, variables and volumes are told apart by name, not by position. */
function byName(list: unknown): JsonObject | undefined {
  if (!Array.isArray(list) || list.length === 0) return undefined
  const named = list.flatMap((item) =>
    isObject(item) && typeof item.name === 'string' ? [[item.name, item]] : [],
  )
  const map = Object.fromEntries(named)
  return Object.keys(map).length === list.length ? map : undefined
}
