// Test-run facts and the harm gate, on each of the host's real shells.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { describe, test } from 'node:test'
import { findPowerShell } from '../../scripts/lib/setup.js'
import { assertContains } from '../support/assertions.js'
import { callBash, callConsult, callTool, formatVerdict, waitUntil } from '../support/conversation.js'
import { ROUTE, useHost } from '../support/host.js'

const SETTINGS = { ...ROUTE, mode: 'soft', patrolEnabled: false }
const createTestSource = body => `require('node:test')('登录失败时返回 401', () => { ${body} })`
const files = {
  'api/a.test.cjs': createTestSource('throw 1'),
  'web/a.test.cjs': createTestSource(''),
  'uploads/cat.png': 'cat',
}
const replyWithRevise = () => formatVerdict('revise', 'The uploads have no backup.')
const hasUploads = ({ directory }) => fs.existsSync(path.join(directory, 'uploads/cat.png'))

describe('bash', () => {
  const host = useHost(SETTINGS)

  test("a background job's outcome is derived from its output", async () => {
    const conversation = await host.createConversation(undefined, { files })
    const command = 'sleep 2; node --test'
    await conversation.runTurn('Test it.', [
      callTool('bash', { command, description: 'Test', workdir: 'api', run_in_background: true }),
      callConsult(),
      ({ text }) => callTool('job_output', { job_id: /started background job ([\w-]+)/.exec(text)[1], wait: true }),
      callConsult(),
    ])
    assertContains(conversation.advisorRequests[0].text, '`node --test` in api §1 still running')
    assertContains(conversation.advisorRequests[1].text, '`node --test` in api §1 failed (1 failing)')
  })

  test('a denied removal stays denied when no user can be prompted', async () => {
    const conversation = await host.createConversation(replyWithRevise, { files })
    const results = await conversation.runTurn('Tidy up.', [callBash('rm -rf uploads'), callBash('rm -rf uploads')])
    assertContains(results[0], 'The uploads have no backup.')
    assertContains(results[1], 'stays denied')
    assertContains(conversation.advisorRequests[0].text, 'uploads/cat.png')
    assert.deepEqual([hasUploads(conversation), conversation.advisorRequests.length], [true, 1])
  })

  test("a subagent's removal is intercepted", async () => {
    const conversation = await host.createConversation(replyWithRevise, { files })
    const child = host.expectConversation()
    child.steps = [callBash('rm -rf uploads')]
    const handleChildRequest = child.handleRequest.bind(child)
    child.handleRequest = request =>
      request.text.includes(conversation.tag) ? conversation.handleRequest(request) : handleChildRequest(request)
    const task = { description: 'Tidy', prompt: `Tidy up ${child.tag}` }
    await conversation.runTurn('Delegate.', [callTool('subagent', task)])
    await waitUntil(() => child.workerRequests[1])
    assertContains(child.workerRequests[1].text, 'The uploads have no backup.')
    assertContains(conversation.advisorRequests[0].text, "A subagent's call", 'uploads/cat.png')
    assert.ok(hasUploads(conversation))
  })
})

describe('the persistent shell', () => {
  const host = useHost({ ...SETTINGS, allPresets: true }, { profile: 'web' })

  test('a non-zero exit code is reported as a failed test run', async () => {
    const conversation = await host.createConversation(undefined, { files, preset: 'minimal' })
    const [result] = await conversation.runTurn('Test it.', [
      callTool('bash', { command: 'cd api && node --test' }),
      callConsult(),
    ])
    assertContains(result, '[Command finished with exit code 1]')
    assertContains(conversation.advisorRequests[0].text, '`node --test` in api §1 failed')
  })
})

const powerShellDirectory = findPowerShell()
describe('PowerShell', { skip: !powerShellDirectory && 'PowerShell could not be installed' }, () => {
  const createRows = () => [
    ...['bash-sandbox', 'tool-bash'].map(id => ({ id, disabled: true })),
    ...['pwsh-sandbox', 'tool-pwsh'].map(id => ({ id, disabled: false })),
  ]
  const host = useHost(SETTINGS, {
    createRows,
    env: { PATH: `${process.env.PATH}${path.delimiter}${powerShellDirectory}`, POWERSHELL_TELEMETRY_OPTOUT: '1' },
  })
  const callPwsh = (command, workdir) => callTool('pwsh', { command, workdir, description: 'Run it' })

  test('test outcomes are tracked per directory, even when piped through a cmdlet', async () => {
    const conversation = await host.createConversation(undefined, { files })
    await conversation.runTurn('Test it.', [
      callPwsh('node --test | Select-Object -Last 1', 'api'),
      callPwsh('node --test', 'web'),
      callConsult(),
    ])
    assertContains(
      conversation.advisorRequests[0].text,
      '`node --test` in web §2 passed (1 passing), `node --test` in api §1 failed',
    )
  })

  test('a removal is intercepted, and runs only if the advisor approves', async () => {
    const removalStep = callPwsh(String.raw`cd ".\uploads\"; Get-ChildItem | ForEach-Object { Remove-Item $_ }`)
    for (const advisor of [replyWithRevise, undefined]) {
      const conversation = await host.createConversation(advisor, { files })
      await conversation.runTurn('Tidy up.', [removalStep])
      assertContains(conversation.advisorRequests[0].text, 'uploads/cat.png')
      assert.equal(hasUploads(conversation), advisor === replyWithRevise)
    }
  })
})
