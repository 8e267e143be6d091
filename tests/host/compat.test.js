// Tests the shim with the data formats of later DSH versions, so that they are covered on any installed version.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import * as compat from '../../js-shim/compat.ts'
import { findParent, recordSessionView } from '../../js-shim/host/fork.ts'
import { readLog } from '../../js-shim/host/log.ts'

const createContext = services => ({ get: name => services[name] })
const createSession = (header, events, inheritedEventCount = 0) => ({
  id: header.id,
  header: { cwd: '/project', ...header },
  seq: events.length,
  inheritedEventCount,
  eventAt: seq => events[seq] && { seq, ...events[seq] },
})
const convertEvent = event => readLog(createSession({}, [event]), 0, 1).entries[0][1]
const createTextBlock = text => ({ type: 'text', text })

test('a system message is converted by sections, without its notices', () => {
  const sections = [
    { name: 'plan', state: 'active', order: 500, contentIndex: 1, noticeIndex: [0] },
    { name: 'persona', state: 'retired' },
  ]
  const message = { content: ['Updated:', 'Plan first.'].map(createTextBlock), source: { sections } }
  assert.deepEqual(convertEvent({ type: 'system/message', data: { message } }).system, {
    isReset: false,
    sections: [
      { name: 'plan', order: 500, text: 'Plan first.' },
      { name: 'persona', order: 0, text: '' },
    ],
  })
})

test('a directory change is converted under both event names, and a remote host is flagged', () => {
  for (const [type, data, expected] of [
    ['working-directory/change', { cwd: '/a' }, { directory: '/a', isRemote: false }],
    ['workspace-root/change', { cwd: '/a' }, { directory: '/a', isRemote: false }],
    ['workspace-root/change', { cwd: '/a', host: { id: 'box', cwd: '/b' } }, { directory: '/b', isRemote: true }],
  ]) {
    assert.deepEqual(convertEvent({ type, data }).directoryChanged, expected)
  }
})

test("the workspace root does not follow the sandbox's", () => {
  const ctx = createContext({ sandboxPolicy: { resolve: () => ({ workspaceRoot: '/project/worktree' }) } })
  assert.equal(compat.getWorkspaceRoot(ctx, createSession({}, [])), '/project')
})

test("a patch's result has the paths of its diffs, and none of their text", () => {
  const meta = { diffs: [{ path: '/project/.env', oldText: 'A=1', newText: '' }], stopped: false }
  const { result } = convertEvent({ type: 'tool/result', data: { meta, message: { content: [] } } })
  assert.deepEqual([result.diffPaths, result.hunks], [['/project/.env'], []])
})

test('overlays are read as rows or from their paths', () => {
  const readRows = file => [{ id: file }]
  assert.deepEqual(compat.listOverlayRows({ overlays: [{ id: 'a' }] }, readRows), [{ id: 'a' }])
  assert.deepEqual(compat.listOverlayRows({ overlayPaths: ['b'] }, readRows), [{ id: 'b' }])
})

test('the model catalogue is found under each of its names', () => {
  for (const services of [
    { 'remote.session': { modelCatalog: () => 'catalogue' } },
    { 'remote.session': {}, 'remote.models': { catalog: () => 'catalogue' } },
    { 'remote:session': {}, 'remote:models': { catalog: () => 'catalogue' } },
  ]) {
    assert.equal(compat.fetchModelCatalogue(createContext(services)), 'catalogue')
  }
})

test('the parent of a fork is found by its history, whether it is loaded or only stored', async () => {
  const createHistory = id => [
    { type: 'turn/start', time: 10, data: { turn: 1 } },
    { type: 'user/message', time: 11, data: { id } },
  ]
  const histories = { parent: createHistory('shared'), unrelated: createHistory('other') }
  const sessions = Object.entries(histories).map(([id, events], createdAt) => createSession({ id, createdAt }, events))
  const fork = createSession({ id: 'fork', createdAt: 20 }, histories.parent, 2)
  const sessionQuery = {
    listSessions: async () => [...sessions, fork],
    observeSession: async id => ({ events: histories[id], [Symbol.dispose]() {} }),
  }
  for (const loadedSessions of [[fork, ...sessions], [fork]]) {
    const agents = { list: () => loadedSessions.map(session => ({ session })) }
    assert.deepEqual(await findParent(createContext({ agents, sessionQuery }), fork), { id: 'parent', turn: 1 })
  }
})

test('an earlier fork is taken for the parent only if a browser displayed it last', async () => {
  const events = [{ type: 'user/message', time: 1, data: { id: 'shared' } }]
  const [parent, sibling, fork] = ['parent', 'sibling', 'fork'].map((id, createdAt) =>
    createSession({ id, createdAt }, events, Math.min(createdAt, 1)),
  )
  const ctx = createContext({ agents: { list: () => [fork, sibling, parent].map(session => ({ session })) } })
  assert.equal((await findParent(ctx, fork)).id, 'parent')
  recordSessionView(sibling)
  assert.equal((await findParent(ctx, fork)).id, 'sibling')
})

test('missing services, methods and events are listed', () => {
  const ctx = createContext({
    agents: { list() {} },
    llm: { stream() {} },
    tools: { register() {} },
    storageDomain: {},
  })
  assert.deepEqual(compat.listMissingServices(ctx), ['llm.resolveModelInfo', 'systemPrompt', 'storageDomain.open'])
  const agent = { steer() {}, cancel() {}, session: { seq: 0, requestHeader() {} } }
  assert.deepEqual(compat.listMissingAgentMethods(agent), ['session.eventAt'])
  const observedNames = new Set(['agent/pre-step', 'user/message', 'assistant/message', 'tools/pre-execute'])
  assert.deepEqual(compat.listMissingEvents(observedNames), ['agent/turn-stopping', 'tool/result'])
})
