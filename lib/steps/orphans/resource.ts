import type { Project } from './projects.ts'

/** In the order in which they are deleted. */
export const RESOURCE_KINDS = [
  'instance',
  'trunk',
  'port',
  'floating IP',
  'volume',
  'image',
] as const

export type ResourceKind = (typeof RESOURCE_KINDS)[number]

/** Anything in a project, marked or not, in the terms that all kinds share. */
export interface Resource {
  kind: ResourceKind
  id: string
  /** A floating IP's is its address. */
  name: string
  project: Project
  createdAt: string | null | undefined
  bytes?: number | undefined
  /** The owner mark. A trunk has its parent port's. */
  mark: string | undefined
  /** An image's: the uid of its Image, which is all that version 0.1.0 wrote. */
  imageUid?: string | undefined
  tags?: string[]
  /** A trunk's parent port, whose owner it shares. */
  parentId?: string
  /** The instances that it is attached to. */
  attachedTo?: string[]
  /** The cloud is deleting it. */
  isGoing?: boolean
  /** A delete that is sent now may not show until it is done. */
  hidesDelete?: boolean
  /** Why its mark may not be its own. */
  doubt?: string | undefined
  /** What shows that it is to stay. */
  released?: string | undefined
  /** What shows that something uses it, which cannot be named. */
  busy?: string | undefined
  /** Why it goes only when it is named. */
  caution?: string | undefined
  /** The same, for a reason that takes a call of its own, and so is asked just before the delete. */
  lateCaution?(): Promise<string | undefined>
  /** Reads it again, and compares all that it was judged by. */
  compare(): Promise<'same' | 'changed' | 'gone'>
  remove(): Promise<void>
}

export function isMarked({ mark, imageUid }: Resource): boolean {
  return mark !== undefined || imageUid !== undefined
}

export function labelOf({ kind, name, id }: Pick<Resource, 'kind' | 'name' | 'id'>): string {
  return name ? `${kind} ${name} (${id})` : `${kind} ${id}`
}

/** Objects record a floating IP by its address. */
export function keyOf({ kind, id, name }: Resource): string {
  return kind === 'floating IP' ? name : id
}

/** In epoch milliseconds. Cinder's times name no zone, and are in UTC. */
export function timeIn(text: string | null | undefined): number | undefined {
  const time = Date.parse(text?.replace(/T[\d:.]+$/, '$&Z') ?? '')
  return Number.isNaN(time) ? undefined : time
}
