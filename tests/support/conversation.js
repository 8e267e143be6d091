// A scripted conversation: the working model's steps, the advisor's replies, and the requests that each received.

import { randomBytes, randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'

const WAIT_TIMEOUT_MS = 60_000
const POLL_INTERVAL_MS = 15

export const callTool = (name, args) => ({ calls: [[name, args]] })
export const callBash = command => callTool('bash', { command, description: 'Run it' })
export const callWrite = (file, content = 'x') => callTool('write', { file_path: file, content })
export const callRead = file => callTool('read', { file_path: file })
export const callConsult = (question = 'Is this right?') =>
  callTool('consult_advisor', { purpose: 'approach', question })
export const formatVerdict = (kind, guidance = 'Keep the old column until the copy is checked.') =>
  `Verdict: ${kind}\n${guidance}`
export const neverResolve = () => new Promise(() => {})
/**
 * Returns a request handler that yields `replies` in order and then repeats the last. A function is called with the
 * request.
 */
export const replyInSequence =
  (...replies) =>
  request => {
    const reply = replies.length > 1 ? replies.shift() : replies[0]
    return typeof reply === 'function' ? reply(request) : reply
  }
/** Generates a random secret at run time, so that the repository contains none. */
export const generateSecret = () => `Zq7${randomBytes(24).toString('base64url').replace(/[-_]/g, '4')}`

/** Polls `condition` and returns its first truthy value. Throws after `WAIT_TIMEOUT_MS`. */
export async function waitUntil(condition) {
  const deadline = Date.now() + WAIT_TIMEOUT_MS
  while (Date.now() < deadline) {
    const value = await condition()
    if (value) return value
    await sleep(POLL_INTERVAL_MS)
  }
  throw new Error(`timed out after ${WAIT_TIMEOUT_MS} ms waiting for ${condition}`)
}

export class Conversation {
  id = `session-${randomUUID()}`
  /** Appended to user messages, so that the provider can route each request to this conversation. */
  tag = `(talk ${this.id.slice(-6)})`
  steps = []
  workerRequests = []
  advisorRequests = []

  constructor(host, advisor = () => formatVerdict('proceed')) {
    this.host = host
    this.advisor = advisor
  }

  handleRequest(request) {
    if (request.model !== 'worker') {
      this.advisorRequests.push(request)
      return this.advisor(request)
    }
    this.workerRequests.push(request)
    const step = this.steps.shift() ?? 'Done.'
    return typeof step === 'function' ? step(request) : step
  }

  /** Starts a turn without waiting for it to end. */
  startTurn(text, steps = []) {
    this.steps = [...steps]
    return this.host.callDriver('sendMessage', this.id, `${text} ${this.tag}`)
  }

  /** Runs a turn to completion and returns the results of its tool calls. */
  async runTurn(text, steps) {
    const initialCount = (await this.getToolResults()).length
    await this.startTurn(text, steps)
    await this.waitUntilIdle()
    return (await this.getToolResults()).slice(initialCount)
  }

  waitUntilIdle() {
    return this.host.callDriver('waitUntilIdle', this.id)
  }

  runCommand(commandLine) {
    return this.host.callDriver('runCommand', this.id, commandLine)
  }

  /** Requests a manual review and waits until it finishes. */
  async runManualReview(question = '') {
    const initialCount = this.advisorRequests.length
    await this.runCommand(`/advisor-manual ${question}`)
    await waitUntil(
      async () =>
        this.advisorRequests.length > initialCount &&
        !(await this.runCommand('/advisor status')).text.includes('Reviewing'),
    )
  }

  async getEvents(type) {
    return (await this.host.callDriver('getEvents', this.id))
      .filter(event => event.type === type)
      .map(event => event.data)
  }

  async getToolResults() {
    return (await this.getEvents('tool/result')).map(({ message }) => message.content.map(block => block.text).join(''))
  }

  async getNotices(kind = 'advisor') {
    return (await this.getEvents('user/message'))
      .filter(({ source }) => source.kind === kind)
      .map(({ content }) => content[0].text)
  }

  /** Returns the `reason.kind` of each `turn/end` event. */
  async getTurnEndReasons() {
    return (await this.getEvents('turn/end')).map(({ reason }) => reason.kind)
  }
}
