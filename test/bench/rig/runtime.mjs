// A stand-in for Lambda's runtime: this process loads one bundle, calls its handler and says what
// that used. It is plain JavaScript, so that no loader adds to the figures.
const { handler } = await import(process.argv[2])

const calls = {}
const sockets = new Set()
/** The longest chain of calls in which each began after the last had ended. */
let roundTrips = 0

function usage() {
  const { user, system } = process.cpuUsage()
  const bytes = [...sockets].reduce((sum, each) => sum + each.bytesRead + each.bytesWritten, 0)
  return { cpuMs: (user + system) / 1000, calls, roundTrips, bytes }
}

function countCalls() {
  const { subscribe } = process.getBuiltinModule('diagnostics_channel')
  const chains = new WeakMap()
  subscribe('http.client.request.start', ({ request }) => chains.set(request, roundTrips + 1))
  subscribe('http.client.response.finish', ({ request }) => {
    roundTrips = Math.max(roundTrips, chains.get(request) ?? roundTrips + 1)
    const host = request.getHeader('host')
    calls[host] = (calls[host] ?? 0) + 1
    sockets.add(request.socket)
  })
}

process.send({ id: 0, usage: usage() })
process.on('message', async ({ id, event, hardDeadline, counting }) => {
  if (counting) countCalls()
  const context = { getRemainingTimeInMillis: () => hardDeadline - Date.now() }
  try {
    const result = event && (await handler(event, context))
    process.send({ id, result, usage: usage() })
  } catch (error) {
    process.send({ id, error: String(error) })
  }
})
process.on('disconnect', () => process.exit())
