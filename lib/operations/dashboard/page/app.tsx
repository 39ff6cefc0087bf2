import type { VNode } from 'preact'
import { useEffect, useMemo } from 'preact/hooks'
import { stepsInUse } from './cells.ts'
import { ConnectionBanner, caveatOf } from './connection.tsx'
import { DetailPanel } from './detail.tsx'
import { Filters } from './filters.tsx'
import type { Fleet } from './fleet.ts'
import { useFleet } from './fleet-source.ts'
import { focusOn, useFocusReturn } from './focus.ts'
import { Grid } from './grid.tsx'
import { alarmOf, Header } from './header.tsx'
import { useShortcuts } from './keys.ts'
import { withLabels } from './labels.ts'
import { List } from './list.tsx'
import { addressOf, usePlace } from './place.ts'
import { counted, filtered, formatCount, NO_FILTER, tallyOf } from './rows.ts'
import { Shortcuts, showShortcuts } from './shortcuts.tsx'
import { switchTheme } from './theme.ts'

export function App(): VNode {
  const { fleet, connection } = useFleet()
  const [place, go] = usePlace()
  const filterKey = addressOf({ ...place, open: '' })
  const isFiltered = filterKey !== '#'
  const steps = useMemo(() => stepsInUse(fleet), [fleet])
  const alarm = useMemo(() => alarmOf(fleet), [fleet])
  const chosen = useMemo(() => withLabels(fleet, place.labels), [fleet, place.labels.join()])
  const { rows, tally } = useMemo(() => {
    const inAnyPhase = filtered(chosen.rows, { ...place, phases: [] })
    const rows = filtered(inAnyPhase, { ...NO_FILTER, phases: place.phases })
    return { rows, tally: tallyOf(inAnyPhase) }
  }, [chosen, filterKey])
  const title = [caveatOf(connection), alarm, 'pawl'].filter(Boolean).join(' · ')
  useEffect(() => {
    document.title = title
  }, [title])

  const { close, reach } = useFocusReturn(place.open !== '', () => go({ open: '' }))
  const clear = (): void => {
    if (isFiltered) go(NO_FILTER)
    focusOn('list')
  }
  useShortcuts({
    '/': () => reach('search'),
    g: () => reach('grid'),
    l: () => reach('list'),
    t: switchTheme,
    '?': showShortcuts,
    Escape: place.open ? close : clear,
  })

  return (
    <div class="app">
      <Header fleet={fleet} alarm={alarm} connection={connection} />
      <ConnectionBanner connection={connection} />
      <main data-stale={connection.state !== 'live'}>
        <div class="overview">
          <Grid fleet={chosen} steps={steps} place={place} go={go} />
          <section class="card objects" aria-label="Objects">
            <Filters filter={place} clusters={fleet.clusters} steps={steps} tally={tally} go={go} />
            <List
              rows={rows}
              filterKey={filterKey}
              open={place.open}
              onOpen={(open) => go({ open })}
            >
              {whyEmpty(fleet)}
            </List>
            <footer>
              {isFiltered && `${formatCount(rows.length)} of `}
              {counted(fleet.rows.length, 'row')}, worst first
              {isFiltered && (
                <button type="button" onClick={clear}>
                  Clear filters
                </button>
              )}
            </footer>
          </section>
        </div>
        {place.open && <DetailPanel key={place.open} fleet={fleet} place={place} onClose={close} />}
      </main>
      <Shortcuts />
    </div>
  )
}

function whyEmpty({ rows, steps, clusters, answered }: Fleet): string {
  if (rows.length > 0) return 'Nothing matches these filters.'
  if (steps.length === 0 || answered.size < clusters.length) return 'Reading the clusters…'
  if (clusters.length === 0)
    return 'The fleet has no clusters. Add one with pawl config connect NAME --kubeconfig ADMIN.'
  return 'No step has an object to look after yet.'
}
