// A DSH plugin that lets the tests control agents over HTTP on loopback.

import { randomUUID } from 'node:crypto'
import http from 'node:http'
import { json } from 'node:stream/consumers'

export const name = 'test-driver'
export const inject = ['agents', 'commands', 'tools', 'sessions']

const agentOptions = { provider: 'scripted', model: 'worker' }
const createUserMessage = text => ({
  id: randomUUID(),
  role: 'user',
  content: [{ type: 'text', text }],
  source: { kind: 'user' },
})

export function apply(ctx) {
  const getAgent = id => ctx.agents.get(id)
  const logLines = []
  const userPrompts = []
  let userResponses = {}
  ctx.logger.exporter({ levels: { default: 3 }, export: ({ args }) => logLines.push(args.map(String).join(' ')) })
  async function handleApprovalRequest({ reason }, next) {
    userPrompts.push(reason)
    return userResponses.approval ?? next()
  }
  ctx.on('approval/request', handleApprovalRequest, { prepend: true })
  ctx.on('user-questions/request', async ({ questions }, next) => {
    if (userResponses.isInteractive) return next()
    userPrompts.push(questions[0].detail)
    return { answers: [{ id: questions[0].id, selected: [questions[0].options[0].label], ...userResponses.question }] }
  })

  const operations = {
    waitUntilReady: () => ctx.get('loader').await(),
    createSession: async (id, cwd) => void (await ctx.agents.create({ sessionId: id, meta: { cwd }, agentOptions })),
    resumeSession: async id => void (await ctx.agents.resume({ resumeSessionId: id, agentOptions })),
    async forkSession(id, parentId) {
      const { session } = getAgent(parentId)
      if (ctx.agents.createFromData) {
        await ctx.sessions.flush(session)
        using source = await ctx.get('sessionQuery').observeSession(parentId)
        const data = await source.data.fork(id, { at: session.seq - 1 })
        return void (await ctx.agents.createFromData(data, { agentOptions }))
      }
      const meta = { cwd: session.header.cwd, parentSession: parentId, isSeeded: true }
      await ctx.agents.create({
        sessionId: id,
        seed: session.snapshotEvents(),
        inheritedEventCount: session.seq,
        meta,
        agentOptions,
      })
    },
    sendMessage: (id, text) => getAgent(id).followup(createUserMessage(text)),
    setWorkingDirectory: (id, directory) => ctx.get('workingDirectory').set(getAgent(id), directory),
    cancelTurn: id => getAgent(id).cancel({ kind: 'user' }),
    async waitUntilIdle(id) {
      await getAgent(id).whenIdle()
      await ctx.sessions.flush(getAgent(id).session)
    },
    async runCommand(id, line) {
      const outcome = await ctx.commands.execute(getAgent(id), line, [], new AbortController().signal)
      await ctx.sessions.flush(getAgent(id).session)
      return outcome?.result
    },
    getEvents: id => getAgent(id).session.snapshotEvents(),
    getGoal: id => ctx.get('goals').get(getAgent(id)),
    replaceSettings: patch => ctx.get('settings').replace('advisor', patch),
    reloadPlugin: id => [...ctx.get('loader').entries()].find(entry => entry.options.id === id).fiber.restart(),
    callPluginManager: (method, ...args) => ctx.get('pluginManager')[method](...args),
    async timeSubprocess(argv, cwd) {
      const stdio = { stdin: 'ignore', stdout: { maxBytes: 1 << 20 }, stderr: { maxBytes: 1024 } }
      const startTime = performance.now()
      await ctx.get('subprocess').spawn({ argv, cwd, stdio, graceMs: 500 }).done
      return performance.now() - startTime
    },
    setUserResponses(responses) {
      userResponses = responses
    },
    takeUserPrompts: () => userPrompts.splice(0),
    getLogLines: () => logLines,
  }

  const server = http.createServer(async (request, response) => {
    try {
      response.end(JSON.stringify({ value: await operations[request.url.slice(1)](...(await json(request))) }))
    } catch (error) {
      response.end(JSON.stringify({ error: String(error.stack) }))
    }
  })
  server.listen(0, '127.0.0.1', () => console.log(`driver at http://127.0.0.1:${server.address().port}`))
}
