import { figure } from './tables.ts'

const WIDTH = 860
const TOP = 56
const LINE = 42
const LEFT = 28
const RIGHT = 110
const TICKS = [0.125, 0.25, 0.5, 1, 2, 4, 8, 16]
const COLOUR = {
  pass: '#1a7f37',
  miss: '#cf222e',
  ink: '#1f2328',
  faint: '#d1d9e0',
  peer: '#8250df',
}

const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')

/** On a logarithmic axis. What lies beyond its ends is drawn at them. */
function xOf(ratio: number): number {
  const share = Math.log(ratio / TICKS[0]) / Math.log(TICKS.at(-1) / TICKS[0])
  return Math.round(LEFT + Math.min(Math.max(share, 0), 1) * (WIDTH - LEFT - RIGHT))
}

const label = (x: number, y: number, text: string, more = '') =>
  `<text x="${x}" y="${y}"${more}>${escaped(text)}</text>`
const dot = (x: number, y: number, fill: string) =>
  `<circle cx="${x}" cy="${y}" r="5" fill="${fill}"/>`
const bar = (x: number, y: number) =>
  `<path d="M${x} ${y - 8}v16" stroke="${COLOUR.ink}" stroke-width="2"/>`
const diamond = (x: number, y: number) =>
  `<path d="M${x} ${y - 6}l6 6-6 6-6-6z" fill="none" stroke="${COLOUR.peer}" stroke-width="2"/>`

function drawn({ title, ratio, mostRatio, verdict, peer }, index: number): string[] {
  const y = TOP + index * LINE + 24
  const plain = title.replaceAll('`', '')
  return [
    label(LEFT, y - 12, plain, ' stroke="#fff" stroke-width="4" paint-order="stroke"'),
    `<path d="M${xOf(1)} ${y}H${xOf(ratio)}" stroke="${COLOUR[verdict]}" stroke-width="3"/>`,
    bar(xOf(mostRatio), y),
    ...(peer?.ratio ? [diamond(xOf(peer.ratio), y)] : []),
    dot(xOf(ratio), y, COLOUR[verdict]),
    label(WIDTH - RIGHT + 20, y + 4, `${figure(ratio)}× ${verdict}`, ` fill="${COLOUR[verdict]}"`),
  ]
}

/** Each ratio that has a limit, beside that limit and the peer's. */
export function chart(results): string {
  const measures = Object.values(results)
    .flatMap((row) => row.measures)
    .filter(({ mostRatio }) => mostRatio)
  const bottom = TOP + measures.length * LINE
  const grid = TICKS.flatMap((tick) => [
    `<path d="M${xOf(tick)} ${TOP}V${bottom}" stroke="${tick === 1 ? '#818b98' : COLOUR.faint}"/>`,
    label(xOf(tick), bottom + 16, `${tick}×`, ' text-anchor="middle"'),
  ])
  const parts = [
    '<title>pawl as a multiple of each baseline</title>',
    '<rect width="100%" height="100%" fill="#fff"/>',
    label(LEFT, 28, 'As a multiple of the baseline; less is better', ' font-weight="bold"'),
    ...[dot(420, 24, COLOUR.pass), label(432, 28, 'pawl')],
    ...[bar(490, 24), label(500, 28, 'limit')],
    ...[diamond(560, 24), label(574, 28, 'upstream operator, in a separate run')],
    ...grid,
    ...measures.flatMap(drawn),
  ]
  const style = `font-family="sans-serif" font-size="12" fill="${COLOUR.ink}"`
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 30}" ${style}>\n${parts.join('\n')}\n</svg>\n`
}
