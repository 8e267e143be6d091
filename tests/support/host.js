// The real DSH with the packed plugin installed. Only the model provider is scripted.

import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { after, before } from 'node:test'
import { startProvider } from '../../scripts/lib/provider.js'
import { createScriptedRows, createToolModeRows, packPlugin, TempHome } from '../../scripts/lib/temp-home.js'
import { Conversation, waitUntil } from './conversation.js'

export const ROUTE = { provider: 'scripted', model: 'advisor' }
/** Settings under which reviews run only on request. */
export const ON_DEMAND_SETTINGS = { ...ROUTE, mode: 'soft', patrolEnabled: false, gates: { loop: { enabled: false } } }

export class Host {
  conversations = []
  output = ''

  /** `createRows(host)` returns extra overlay rows. With `sharedHost`, this host uses that host's home and provider. */
  constructor({ profile = 'headless', env, createRows = () => [], prefix, sharedHost } = {}) {
    this.tempHome = sharedHost?.tempHome ?? new TempHome(profile, prefix)
    this.provider = sharedHost?.provider
    this.conversations = sharedHost?.conversations ?? []
    // If `NODE_TEST_CONTEXT` is inherited, a session's `node --test` runs no tests.
    this.env = { DSH_PERMISSION_MODE: 'danger-full-access', NODE_TEST_CONTEXT: undefined, ...env }
    this.createRows = createRows
  }

  install(config, source = packPlugin(this.tempHome.directory)) {
    this.tempHome.runPluginCommand('add', source)
    if (config) this.tempHome.configure(config)
    return this
  }

  async start() {
    this.provider ??= await startProvider(request => {
      const conversation = this.conversations.findLast(({ tag }) => request.text.includes(tag))
      return (conversation ?? this.fallbackConversation ?? this.conversations.at(-1))?.handleRequest(request) ?? 'ok'
    })
    const isWeb = this.tempHome.profile === 'web'
    const overlayRows = [
      ...createScriptedRows(this.provider),
      ...(isWeb
        ? []
        : [{ id: 'headless-runner', disabled: true }, ...createToolModeRows(this.env.DSH_TOOLS_MODE === 'ptc')]),
      this.tempHome.createPluginRow('tests/support/driver.js'),
      ...this.createRows(this),
    ]
    const outputOffset = this.output.length
    // The host starts outside the sessions' workspace, as it does for most users.
    const options = { cwd: this.tempHome.directory, env: this.env, stdio: ['ignore', 'pipe', 'pipe'] }
    this.child = this.tempHome.start(overlayRows, isWeb ? ['--no-open', '--port', '0'] : ['unused'], options)
    for (const stream of [this.child.stdout, this.child.stderr]) stream.on('data', data => (this.output += data))
    const waitForOutput = pattern =>
      waitUntil(() => {
        if (this.child.exitCode !== null) throw new Error(`DSH exited:\n${this.output}`)
        return pattern.exec(this.output.slice(outputOffset))?.[1]
      })
    this.driverUrl = await waitForOutput(/driver at (\S+)\s/)
    await this.callDriver('waitUntilReady')
    if (isWeb) {
      this.url = await waitForOutput(/(http:\S+token=\S+)\s/)
      this.cookie = (await fetch(this.url, { redirect: 'manual' })).headers.get('set-cookie').split(';')[0]
    }
    return this
  }

  /** Terminates DSH with SIGKILL, so that no shutdown handler runs. */
  async kill() {
    if (this.child?.kill('SIGKILL')) await once(this.child, 'exit')
  }

  async restart() {
    await this.kill()
    await this.start()
  }

  async remove() {
    this.provider?.stop()
    await this.tempHome.remove()
  }

  async callDriver(operation, ...args) {
    const response = await fetch(`${this.driverUrl}/${operation}`, { method: 'POST', body: JSON.stringify(args) })
    const { value, error } = await response.json()
    if (error) throw new Error(error)
    return value
  }

  /** Calls the RPC `method` of the web profile as the browser does. */
  async callRpc(method, args = {}) {
    const body = JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload: { args } })
    const headers = { cookie: this.cookie, 'content-type': 'application/json' }
    const { result } = await (
      await fetch(new URL(`/api/${method}`, this.url), { method: 'POST', headers, body })
    ).json()
    if (!result.ok) throw new Error(`${method}: ${result.error.message}`)
    return result.value
  }

  /** Replaces the settings while the host runs. */
  configure(config) {
    return this.callDriver('replaceSettings', config)
  }

  /** Registers a conversation without creating its session; the browser, a subagent call or the test creates it. */
  expectConversation(advisor) {
    const conversation = new Conversation(this, advisor)
    this.conversations.push(conversation)
    return conversation
  }

  /** Creates a session in a new directory that contains `files`, or in its `subdirectory`, and returns its conversation. */
  async createConversation(advisor, { files = {}, preset, subdirectory = '' } = {}) {
    const conversation = this.expectConversation(advisor)
    conversation.directory = path.join(this.tempHome.workspace, conversation.id.slice(-6))
    fs.mkdirSync(conversation.directory)
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(conversation.directory, name)), { recursive: true })
      fs.writeFileSync(path.join(conversation.directory, name), content)
    }
    const cwd = path.join(conversation.directory, subdirectory)
    if (this.url)
      conversation.id = (await this.callRpc('session/create', { request: { cwd, agentPreset: preset } })).sessionId
    else await this.callDriver('createSession', conversation.id, cwd)
    return conversation
  }

  /** Returns the paths of the stored ledgers, or of all records whose file name ends in `suffix`. */
  listLedgerFiles(suffix = 'session.json') {
    const directory = path.join(this.tempHome.home, 'storages')
    const names = fs
      .readdirSync(directory, { recursive: true })
      .filter(name => name.startsWith('advisor_') && name.endsWith(suffix))
    return names.map(name => path.join(directory, name))
  }
}

/** Returns a host that is shared by all tests of the current file or suite. */
export function useHost(config, options) {
  const host = new Host(options)
  before(() => host.install(config).start())
  after(() => host.remove())
  return host
}
