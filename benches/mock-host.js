// Runs the built plugin on a mock host with negligible overhead, so that the measured time and memory are the plugin's.

import { randomUUID } from 'node:crypto'
import { setImmediate as nextTick } from 'node:timers/promises'

const signal = new AbortController().signal
const createTextContent = value => [{ type: 'text', text: value }]

export class MockHost {
  /** Returns the advisor's reply text for a request. */
  advisor = () => 'Verdict: proceed'
  commands = {}
  listeners = {}

  constructor(plugin, config) {
    // As with a real provider, the reply arrives in a later event loop iteration.
    async function* streamReply(text) {
      await nextTick()
      yield { type: 'block-end', index: 0, block: createTextContent(text)[0] }
      yield { type: 'finish', reason: { kind: 'stop' } }
    }
    const ctx = {
      get: name => ctx[name],
      effect() {},
      on: (name, listener) => (this.listeners[name] = listener),
      inject: ([name], apply) => name === 'commands' && apply(ctx),
      logger: console,
      agents: { list: () => [] },
      tools: { register() {} },
      systemPrompt: { section() {} },
      commands: { register: ({ name, handler }) => (this.commands[name] = handler) },
      llm: { resolveModelInfo: async () => ({}), stream: request => streamReply(this.advisor(request)) },
    }
    const budget = { maxPerTurn: 1e6, maxPerSession: 1e6 }
    plugin.apply(ctx, { get: () => ({ provider: 'stand-in', model: 'advisor', budget, ...config }) })
  }
}

/** A session's log, with the events that the host writes. */
export class Log {
  events = []
  #turnCount = 0

  appendEvent(type, data) {
    this.events.push({ seq: this.events.length, type, data })
  }

  get messages() {
    return this.events.filter(({ type }) => !type.startsWith('turn/')).map(({ data }) => data.message ?? data)
  }

  appendUserMessage(text) {
    if (this.#turnCount > 0) this.appendEvent('turn/end', { reason: { kind: 'completed' } })
    this.appendEvent('turn/start', { turn: ++this.#turnCount })
    this.appendEvent('user/message', { role: 'user', content: createTextContent(text), source: { kind: 'user' } })
  }

  appendAssistantMessage(text, calls = []) {
    const blocks = calls.map(({ id, name, args }) => ({ type: 'tool-call', id, name, arguments: JSON.stringify(args) }))
    this.appendEvent('assistant/message', {
      message: { role: 'assistant', content: [...createTextContent(text), ...blocks] },
    })
  }

  appendToolResult({ id, result, isError }, meta) {
    this.appendEvent('tool/result', {
      message: { role: 'tool', toolCallId: id, content: createTextContent(result), isError },
      meta,
    })
  }

  /** Appends `stepCount` steps from the iterator `workload`, with two messages per step. */
  appendSteps(workload, stepCount) {
    const startSeq = this.events.length
    for (let index = 0; index < stepCount; index++) {
      const call = { id: `call-${this.events.length}`, ...workload.next().value }
      if (call.user) this.appendUserMessage(call.user)
      this.appendAssistantMessage(call.say, [call])
      this.appendToolResult(call)
    }
    // Flatten the rope strings, as they are in the host after parsing. Otherwise the first reader would pay for it.
    for (let seq = startSeq; seq < this.events.length; seq++) this.events[seq] = structuredClone(this.events[seq])
    return this
  }
}

export class Session {
  #tools = {}
  #inbox = []

  constructor(host, log = new Log()) {
    const id = randomUUID()
    const session = {
      id,
      header: { cwd: '/workspace' },
      get seq() {
        return log.events.length
      },
      eventAt: seq => log.events[seq],
      requestHeader() {},
    }
    const register = tool => {
      this.#tools[tool.name] = tool
      return () => {}
    }
    const ctx = { get: name => (name === 'tools' ? { register } : undefined) }
    this.agent = { id, session, options: {}, ctx, steer: message => this.#inbox.push(message), cancel() {} }
    this.host = host
    this.log = log
    this.#emitHook('agent/created')
  }

  #emitHook(name, next) {
    return this.host.listeners[name]({ agent: this.agent, signal }, next)
  }

  close() {
    this.#emitHook('agent/disposed')
  }

  /** Starts a manual review and waits until it completes. */
  async runManualReview() {
    await this.runCommand('advisor-manual')
    do await nextTick()
    while ((await this.runCommand('advisor', 'status')).text.match(/^(Reviewing|正在审查)/m))
  }

  runCommand(name, rawInput = '') {
    return this.host.commands[name]({ agent: this.agent, commandId: randomUUID(), rawInput, signal })
  }

  /** Runs one step through all hooks. If `callSpecs` is empty, `text` is the turn's final answer. */
  async runStep(text, callSpecs) {
    const messages = [...this.#inbox.splice(0), { source: { kind: 'none' } }]
    const decision = await this.#emitHook('agent/pre-step', () => ({ kind: 'enter', messages }))
    for (const message of decision.messages.filter(({ content }) => content))
      this.log.appendEvent('user/message', message)
    const calls = callSpecs.map(call => ({ id: randomUUID(), ...call }))
    this.log.appendAssistantMessage(text, calls)
    for (const call of calls) {
      const execution = { callId: call.id, name: call.name, arguments: call.args, agent: this.agent, signal }
      await this.host.listeners['tools/pre-execute'](execution, () => ({}))
      const value = await this.#tools[call.name]?.execute(call.args, execution)
      this.log.appendToolResult({ ...call, result: value?.text ?? call.result }, value)
    }
    if (calls.length === 0) await this.#emitHook('agent/turn-stopping')
  }
}
