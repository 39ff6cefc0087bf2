import { writeFileSync } from 'node:fs'
import { cpus } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { Command, InvalidArgumentError } from 'commander'
import { InputError } from '../../lib/base/errors.ts'
import { table } from '../../lib/cli/table.ts'
import { build } from '../../scripts/build.ts'
import { realCloudAccess } from '../support/cloud.ts'
import { interrupt, withCleanUp } from './clean-up.ts'
import { costMeasure } from './report/cost.ts'
import { generatedFiles } from './report/page.ts'
import { printedLines } from './report/tables.ts'
import { hardware, judge, RESULTS_PATH, readResults } from './results.ts'
import type { Row } from './row.ts'
import { ROWS } from './rows/index.ts'
import { sum } from './sampling.ts'

const LEAST_RUNS = 5
const NAMES = ROWS.map(({ name }) => name)

const numberThat = (isValid: (value: number) => boolean, advice: string) => (text: string) => {
  if (isValid(Number(text))) return Number(text)
  throw new InvalidArgumentError(advice)
}

const command = new Command('npm run bench --')
  .description('Measures pawl beside baselines, and updates docs/performance.{json,md,svg}.')
  .argument('[rows...]', `default: all of ${NAMES.join(', ')}`)
  .option(
    '--runs <count>',
    `runs of each side of a row; with fewer than ${LEAST_RUNS}, nothing is saved`,
    numberThat((runs) => Number.isInteger(runs) && runs > 0, 'Give a whole number, from 1.'),
    LEAST_RUNS,
  )
  .option('--clouds <file>', 'a clouds.yaml, for the rows that need one (OS_CLIENT_CONFIG_FILE)')
  .option('--cloud <name>', 'the cloud in it (OS_CLOUD)')
  .option(
    '--scale <share>',
    'shrinks the work, to try a row out; nothing is saved',
    numberThat((share) => share > 0 && share <= 1, 'Give a number above 0, and at most 1.'),
  )
  .option('--render', 'measures nothing, and makes the page and the chart from the JSON')
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
const flags = command.opts()

function rowNamed(name: string): Row {
  const row = ROWS[NAMES.indexOf(name)]
  if (!row) throw new InputError(`There is no row ${name}. The rows are ${NAMES.join(', ')}.`)
  return row
}

function findCloud() {
  const path = flags.clouds ?? process.env.OS_CLIENT_CONFIG_FILE
  const name = flags.cloud ?? process.env.OS_CLOUD
  if (path && name) return realCloudAccess({ OS_CLIENT_CONFIG_FILE: path, OS_CLOUD: name })
  if (flags.clouds || flags.cloud) throw new InputError('Give both --clouds and --cloud.')
}

/** How much of the machine's CPU is free just now. It is stored, to show a run that was crowded. */
async function idlePercent(): Promise<number> {
  const ticks = () => ({
    idle: sum(cpus().map(({ times }) => times.idle)),
    all: sum(cpus().flatMap(({ times }) => Object.values(times))),
  })
  const before = ticks()
  await sleep(500)
  const after = ticks()
  return Math.round((100 * (after.idle - before.idle)) / (after.all - before.all))
}

function render(): void {
  for (const [path, text] of generatedFiles(readResults())) writeFileSync(path, text)
}

function save(name: string, result: object): void {
  const all = { ...readResults(), [name]: result }
  const inOrder = Object.fromEntries(NAMES.map((each) => [each, all[each]]))
  writeFileSync(RESULTS_PATH, `${JSON.stringify(inOrder, null, 2)}\n`)
  render()
}

/** Neighbours with the same fixture go together. */
function grouped(rows: Row[]): Row[][] {
  const groups: Row[][] = []
  for (const row of rows) {
    if (row.fixture && groups.at(-1)?.[0].fixture === row.fixture) groups.at(-1).push(row)
    else groups.push([row])
  }
  return groups
}

async function main(): Promise<void> {
  // Now, so that a damaged file does not cost a measurement.
  readResults()
  if (flags.render) return render()
  if (process.platform !== 'linux') {
    throw new InputError('The benchmark reads memory from /proc. Run it on Linux.')
  }
  const rows = (command.args.length > 0 ? [...new Set(command.args)] : NAMES).map(rowNamed)
  const { runs, scale } = flags
  const isTrial = scale !== undefined || runs < LEAST_RUNS
  const cloud = rows.some(({ needsCloud }) => needsCloud) ? await findCloud() : undefined
  const settings = { runs, cloud, scaled: (size: number) => Math.ceil(size * (scale ?? 1)) }
  await build()

  const lines = [['ROW', 'MEASURE', 'PAWL', 'BASELINE', 'RATIO', 'LIMIT', 'RESULT']]
  const noFigure = (group: Row[], why: string, result: string) =>
    lines.push(...group.map(({ name }) => [name, why, '', '', '', '', result]))
  for (const group of grouped(rows)) {
    if (group[0].needsCloud && !cloud) {
      noFigure(group, 'Needs --clouds and --cloud', 'not run')
      continue
    }
    await withCleanUp(settings, async (shared) => {
      const fixture = await group[0].fixture?.(shared)
      for (const row of [...group]) {
        console.error(`Measuring ${row.name}`)
        const ofRow = { ...settings, runs: runs * (row.repeats ?? 1) }
        const idlePercentBefore = await idlePercent()
        const conditions = { runs: ofRow.runs, hardware: hardware(), idlePercentBefore }
        const { measures, detail } = await withCleanUp(ofRow, (own) => row.measure(own, fixture))
        const date = new Date().toISOString().slice(0, 10)
        const result = { date, ...conditions, measures: measures.map(judge), detail }
        const modelled = row.name === 'usage' ? [costMeasure(detail)] : []
        lines.push(...printedLines(row.name, [...result.measures, ...modelled]))
        if (!isTrial) save(row.name, result)
        else if (detail) console.error(JSON.stringify(detail))
        group.shift()
      }
    }).catch((error) => {
      console.error(error)
      noFigure(group, 'See the error above', 'failed')
      process.exitCode = 1
    })
  }
  console.log(table(lines).trimEnd())
  if (isTrial) console.log(`With --scale, or fewer than ${LEAST_RUNS} runs, nothing is saved.`)
}

// The stand-ins for SQS and SSM are on loopback, and no client may look for a real account.
Object.assign(process.env, {
  AWS_ACCESS_KEY_ID: 'local',
  AWS_SECRET_ACCESS_KEY: 'local',
  AWS_REGION: 'us-east-1',
  AWS_PROFILE: '',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
})
process.on('SIGINT', interrupt).on('SIGTERM', interrupt)
await main().catch((error) => {
  console.error(error instanceof InputError ? error.message : error)
  process.exitCode = error instanceof InputError ? 2 : 1
})
// A row that failed can leave a wait behind.
process.exit()
