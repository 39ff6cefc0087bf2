import { BaseSequencer, type TestSpecification } from 'vitest/node'

/** Each of these takes a large part of its run, which would end on one core if it began late. */
const LONG = /end-to-end\/|simulation\/seeds|fleet-life|docs\/package|(server|bastion)\/crash/

export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isLong = ({ moduleId }) => Number(LONG.test(moduleId))
    return (await super.sort(files)).sort((a, b) => isLong(b) - isLong(a))
  }
}
