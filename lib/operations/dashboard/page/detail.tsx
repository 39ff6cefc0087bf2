import type { ComponentChildren, VNode } from 'preact'
import { useLayoutEffect } from 'preact/hooks'
import { formatAge } from '../../../base/age.ts'
import { adviceFor, nextLookOf } from '../../status/advice.ts'
import { describeLastSeen, NEVER_SEEN } from '../../status/last-seen.ts'
import type { Detail, Row } from '../wire.ts'
import { formatMoment, useNow } from './clock.ts'
import { type KnownDetail, useDetail } from './detail-source.ts'
import type { Fleet } from './fleet.ts'
import { focusOn } from './focus.ts'
import { History } from './history.tsx'
import { CROSS, Icon, PhaseLabel } from './phase.tsx'
import type { Place } from './place.ts'
import { Related } from './related.tsx'
import { subjectOf } from './rows.ts'
import { UserText } from './text.tsx'
import { Unlisted } from './unlisted.tsx'

interface Props {
  fleet: Fleet
  place: Place
  onClose(): void
}

export function DetailPanel({ fleet, place, onClose }: Props): VNode {
  const row = fleet.rows.find(({ key }) => key === place.open)
  useLayoutEffect(() => focusOn('detail'), [])
  return (
    <aside id="detail" class="card detail" aria-label="Detail" tabIndex={-1}>
      <button type="button" class="tool" aria-label="Close" title="Close (Esc)" onClick={onClose}>
        <Icon path={CROSS} />
      </button>
      {row ? (
        <Explanation row={row} fleet={fleet} place={place} />
      ) : (
        <Unlisted fleet={fleet} rowKey={place.open} />
      )}
    </aside>
  )
}

function Explanation({ row, fleet, place }: { row: Row; fleet: Fleet; place: Place }): VNode {
  const known = useDetail(row)
  const { detail } = known
  const kind = fleet.steps.find(({ name }) => name === row.step)?.kind
  return (
    <>
      <p class="quiet">{row.name ? kind : 'Cannot be read'}</p>
      <h2>
        <UserText text={row.name || subjectOf(row)} />
      </h2>
      <div class="outcome" data-phase={row.phase} data-stale={row.isStale}>
        <p>
          <PhaseLabel phase={row.phase} />{' '}
          {row.reason !== row.phase && (
            <b>
              <UserText text={row.reason} />
            </b>
          )}
        </p>
        <p class="message">
          <UserText text={row.message} />
        </p>
      </div>
      {row.isStale && (
        <p class="warning">This is the last known state. It cannot be confirmed now.</p>
      )}
      <Facts row={row} fleet={fleet} />
      {row.name && <Caveats {...known} />}
      {row.name && <Related row={row} detail={detail} fleet={fleet} place={place} />}
      {detail && detail.conditions.length > 0 && <Conditions conditions={detail.conditions} />}
      {detail && detail.history.length > 0 && (
        <History entries={detail.history} isStale={known.staleSince !== undefined} />
      )}
    </>
  )
}

/** What the chain and the conditions below it are worth. */
function Caveats({ staleSince, problems }: KnownDetail): VNode | null {
  const now = useNow()
  if (staleSince === undefined && problems.length === 0) return null
  return (
    <div class="warning">
      <b>
        {staleSince === undefined
          ? 'The related objects and conditions may be incomplete.'
          : `The related objects and conditions are the last known, from ${formatAge(now - staleSince)} ago.`}
      </b>
      {problems.map((problem) => (
        <p key={problem}>
          <UserText text={problem} />
        </p>
      ))}
    </div>
  )
}

function Facts({ row, fleet }: { row: Row; fleet: Fleet }): VNode {
  const now = useNow()
  const moment = (at: number): string => formatMoment(at, now)
  const cluster = fleet.clusters.find(({ name }) => name === row.cluster)
  const mode = cluster?.modes?.[row.step]
  const where = cluster?.modes ? ['--config fleet.yaml', `--cluster ${cluster.name}`] : []
  const seen = fleet.lastSeen.get(row.cluster)
  const facts: [string, ComponentChildren][] = [
    ['What to do', row.name && withCommands(adviceFor(row, where))],
    ['Cluster', <UserText key="cluster" text={row.cluster} />],
    ['Cluster labels', cluster?.labels.join(', ')],
    ['Namespace', row.namespace],
    ['Step', mode ? `${row.step}, in ${mode} mode` : row.step],
    ['Since', row.since && moment(row.since)],
    ['Next reconcile', row.name && nextLookOf(row, moment)],
    ['Failures', row.failures && `${row.failures} in a row`],
    [
      'Fleet seen',
      seen ? (
        <UserText key="seen" text={describeLastSeen(seen, moment)} />
      ) : (
        row.step && !row.isStale && NEVER_SEEN
      ),
    ],
  ]
  return (
    <dl class="facts">
      {facts
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  )
}

/** For pawl's own words, never a cluster's. */
function withCommands(text: string): ComponentChildren {
  return text.split('`').map((part, index) => (index % 2 ? <code key={part}>{part}</code> : part))
}

function Conditions({ conditions }: Pick<Detail, 'conditions'>): VNode {
  return (
    <section aria-label="Conditions">
      <h3>Conditions</h3>
      <ul class="conditions">
        {conditions.map(({ type, status, reason, message }) => (
          <li key={type}>
            <b>
              <UserText text={type} />
            </b>{' '}
            <span>
              <UserText text={reason ? `${status} · ${reason}` : status} />
            </span>
            {message && (
              <small class="message">
                <UserText text={message} />
              </small>
            )}
          </li>
        ))}
      </ul>
    </section>
  )
}
