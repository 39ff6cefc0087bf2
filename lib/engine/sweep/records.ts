import { formatRef, kinds } from '../../clients/kube/kinds.ts'
import { type KubeReader, type ListOptions, type Page, pages } from '../../clients/kube/reader.ts'
import { systemNamespace } from '../contract/description.ts'
import { type BriefRecord, briefRecord, STEP_LABEL } from '../record.ts'

/** One step's, by their targets' `namespace/name`. */
export type Records = Map<string, BriefRecord>

/** They are read before any target, so that a record's version predates the sight of its target gone. */
export class RecordLister {
  readonly #kube: KubeReader
  readonly #app: string
  readonly #pageSize: number | undefined
  #few: BriefRecord[] | undefined

  constructor(kube: KubeReader, app: string, pageSize?: number) {
    this.#kube = kube
    this.#app = app
    this.#pageSize = pageSize
  }

  /** Resolves to false if they fill more than a page. Only one step's are then held at a time. */
  async readAtOnce(steps: readonly string[]): Promise<boolean> {
    const page = await this.#page(steps)
    this.#few = page.continue ? undefined : page.items
    return this.#few !== undefined
  }

  async of(step: string): Promise<Records> {
    const records: Records = new Map()
    for await (const page of this.#few ? [this.#few] : pages((next) => this.#page([step], next))) {
      for (const each of page) if (each.spec.step === step) records.set(formatRef(each.spec), each)
    }
    return records
  }

  #page(steps: readonly string[], paging?: ListOptions): Promise<Page<BriefRecord>> {
    const selection = {
      namespace: systemNamespace(this.#app),
      labelSelector: `${STEP_LABEL} in (${steps.join()})`,
      limit: this.#pageSize,
    }
    return this.#kube.page(kinds.reconciliation, { ...selection, ...paging }, briefRecord)
  }
}
