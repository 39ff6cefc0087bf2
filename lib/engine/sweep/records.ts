import { formatRef, kinds } from '../../clients/kube/kinds.ts'
import { type KubeReader, pages } from '../../clients/kube/reader.ts'
import { systemNamespace } from '../contract/description.ts'
import { type BriefRecord, briefRecord, STEP_LABEL } from '../record.ts'

/** One step's, by their targets' `namespace/name`. */
export type Records = Map<string, BriefRecord>

/** By step. Read before any target, so that a record's version predates the sight of its target gone. */
export async function readRecords(
  kube: KubeReader,
  app: string,
  steps: readonly string[],
): Promise<Map<string, Records>> {
  const byStep = new Map(steps.map((step): [string, Records] => [step, new Map()]))
  const selection = {
    namespace: systemNamespace(app),
    labelSelector: `${STEP_LABEL} in (${steps.join()})`,
  }
  const all = pages((next) =>
    kube.page(kinds.reconciliation, { ...selection, ...next }, briefRecord),
  )
  for await (const page of all) {
    for (const record of page) byStep.get(record.spec.step)?.set(formatRef(record.spec), record)
  }
  return byStep
}
